package evaluate

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/functions"
	"github.com/tfignore/tfignore/internal/source"
)

// Work is counted in units, each of which is about a visit to one small value.
// An expression has an allowance that grows with its length. If that runs out, it
// gets a share of its module's pool, by its share of the module's text. What one
// expression spends never affects another, so the order of evaluation does not matter.
const (
	unitsPerSourceByte = 8
	minSourceBytes     = 128
	modulePool         = 16 << 20
	maxShare           = 1 << 20

	stepCost     = 4
	callCost     = 16
	numberCost   = 8  // comparing or printing one is slow
	setCost      = 32 // for each element, since every pass over a set sorts it
	bytesPerUnit = 16
	pairsPerUnit = 16 // cty compares every pair of the types that it unifies
)

// budget is charged before work is done. Once it has refused, it refuses everything.
type budget struct {
	scope    Scope
	at       hcl.Range
	left     int
	hasShare bool // whether the share of the pool has been added
	isSpent  bool
}

func (s Scope) budgetFor(expr hcl.Expression) *budget {
	allowance := unitsPerSourceByte * max(source.Size(expr), minSourceBytes)
	if s.copies > maxInstances { // instances within instances multiply
		allowance = max(allowance/(s.copies/maxInstances), minSourceBytes)
	}
	return &budget{scope: s, at: expr.Range(), left: allowance}
}

func (b *budget) spend(units int) bool {
	if b.isSpent {
		return false
	}
	if b.left -= units; b.left < 0 && !b.hasShare {
		b.hasShare = true
		length := int64(max(b.at.End.Byte-b.at.Start.Byte, minSourceBytes))
		share := min(modulePool*length/int64(b.scope.extent().bytes+1), maxShare)
		b.left += int(share) / b.scope.copies
	}
	return b.left >= 0 || b.cutOff()
}

// cutOff ends the work, and returns false for its callers to pass on.
func (b *budget) cutOff() bool {
	if !b.isSpent {
		b.isSpent = true
		b.scope.cutOffs.Note(b.at)
	}
	return false
}

// visit pays for one pass over each value. Parts that are shared are paid for
// every time that they occur, as cty would visit them.
func (b *budget) visit(values ...cty.Value) bool {
	_, ok := b.count(values)
	return ok
}

// unify pays for converting values, whose parts may have to agree on one type.
func (b *budget) unify(values ...cty.Value) bool {
	parts, ok := b.count(values)
	return ok && b.spend(int(min(4*int64(parts)+int64(parts)*int64(parts)/pairsPerUnit, 1<<30)))
}

func (b *budget) count(values []cty.Value) (parts int, ok bool) {
	for _, value := range values {
		if !b.visitValue(value, 1, &parts) {
			return 0, false
		}
	}
	return parts, true
}

const maxNesting = 200

func (b *budget) visitValue(value cty.Value, depth int, parts *int) bool {
	*parts++
	switch kind := value.Type(); {
	case depth > maxNesting:
		return b.cutOff()
	case !value.IsKnown() || value.IsNull():
		return b.visitType(kind)
	case kind == cty.String:
		return b.spend(1 + len(value.AsString())/bytesPerUnit)
	case kind == cty.Number:
		return b.spend(numberCost) && b.admitsNumber(value)
	case !value.CanIterateElements():
		return b.spend(1)
	case kind.IsCollectionType() && !b.visitType(kind):
		return false
	case kind.IsSetType() && !b.spend(setCost*value.LengthInt()):
		return false
	}
	// Some of cty's passes start again at each level, so depth has a price.
	return b.spend(depth+value.LengthInt()) && !value.ForEachElement(func(key, element cty.Value) bool {
		return key.Type() == cty.String && key.IsKnown() && !key.IsNull() &&
			!b.spend(len(key.AsString())/bytesPerUnit) ||
			!b.visitValue(element, depth+1, parts)
	})
}

func (b *budget) visitType(kind cty.Type) bool {
	switch {
	case !b.spend(1):
	case kind.IsCollectionType():
		b.visitType(kind.ElementType())
	case kind.IsObjectType():
		for _, attribute := range kind.AttributeTypes() {
			if !b.visitType(attribute) {
				break
			}
		}
	case kind.IsTupleType():
		for _, element := range kind.TupleElementTypes() {
			if !b.visitType(element) {
				break
			}
		}
	}
	return !b.isSpent
}

// admitsNumber refuses a value that would take too long to use as a number.
func (b *budget) admitsNumber(value cty.Value) bool {
	return !functions.IsHugeNumber(value) || b.cutOff()
}

// text pays for a value's conversion to a string, and makes it.
func (b *budget) text(value cty.Value) (string, bool) {
	if !value.Type().IsPrimitiveType() || !b.visit(value) || value.Type() == cty.Number && !b.spend(16*numberCost) {
		return "", false
	}
	return Text(value)
}

// CutOffs gathers the expressions that a limit has left unknown or incomplete. It is safe for concurrent use.
type CutOffs struct {
	mutex  sync.Mutex
	ranges map[hcl.Range]bool
}

// Note records an expression. It does nothing on a nil receiver.
func (c *CutOffs) Note(at hcl.Range) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.ranges == nil {
		c.ranges = map[hcl.Range]bool{}
	}
	c.ranges[at] = true
}

// All returns each expression once, by file and position.
func (c *CutOffs) All() []hcl.Range {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.SortedFunc(maps.Keys(c.ranges), func(a, b hcl.Range) int {
		return cmp.Or(cmp.Compare(a.Filename, b.Filename), a.Start.Byte-b.Start.Byte, a.End.Byte-b.End.Byte)
	})
}
