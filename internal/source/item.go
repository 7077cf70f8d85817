package source

import (
	"runtime"
	"sync"
	"weak"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Item returns the value at key in an object literal, or nil. Certain is false
// if expr is no such literal, or if a computed key might be the one.
func Item(expr hcl.Expression, key string) (value hcl.Expression, certain bool) {
	if object, ok := Parsed(expr).(*hclsyntax.ObjectConsExpr); ok && len(object.Items) >= minIndexed {
		index := indexOf(object)
		return index.values[key], index.isComplete || index.values[key] != nil
	}
	certain = eachPair(expr, func(name string, found hcl.Expression) {
		if name == key {
			value = found
		}
	})
	return value, certain || value != nil
}

// eachPair visits the items whose keys are literal, and reports whether those are all.
func eachPair(expr hcl.Expression, visit func(key string, value hcl.Expression)) (isComplete bool) {
	pairs, diags := hcl.ExprMap(expr)
	isComplete = !diags.HasErrors()
	for _, pair := range pairs {
		if key, ok := String(pair.Key); ok {
			visit(key, pair.Value)
		} else {
			isComplete = false
		}
	}
	return isComplete
}

// minIndexed is the size from which a literal gets an index, since callers may ask for each of its keys in turn.
const minIndexed = 32

type itemIndex struct {
	values     map[string]hcl.Expression
	isComplete bool
}

// itemIndexes holds an index for as long as its literal lives.
var itemIndexes sync.Map

func indexOf(object *hclsyntax.ObjectConsExpr) itemIndex {
	id := weak.Make(object)
	if index, ok := itemIndexes.Load(id); ok {
		return index.(itemIndex)
	}
	index := itemIndex{values: map[string]hcl.Expression{}}
	index.isComplete = eachPair(object, func(key string, value hcl.Expression) { index.values[key] = value })
	itemIndexes.Store(id, index)
	runtime.AddCleanup(object, func(id weak.Pointer[hclsyntax.ObjectConsExpr]) { itemIndexes.Delete(id) }, id)
	return index
}
