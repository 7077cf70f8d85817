package plan

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// observation is all that needs an instance's whole values. Nothing in it may
// point into the plan's text.
type observation struct {
	// Resource is nil if the source is not at hand.
	Resource *config.Resource
	Leaves   []Leaf
	// LacksSchema is set if the leaves were found without a schema.
	LacksSchema bool
	// HasDrifted needs no schema, so it may also hold for an edit.
	HasDrifted bool
	// replacedByDrift is set if outside changes alone force a replacement.
	replacedByDrift bool
	// shifted holds the entries whose position changes its element's name.
	shifted []schema.Path
	// SetKeys holds the planned keys of the type's keyed set.
	SetKeys []string
	// IsUnsure is set if a trial says nothing of the instance. Its one leaf, if it changes, says so.
	IsUnsure bool
}

// WhyUnsure is the reason why a trial says nothing of an unsure instance.
const WhyUnsure = "it depends on where the files lie, and a trial runs in a temporary directory"

func observe(p *Plan) {
	groups := lists.GroupBy(p.Instances, func(each *Instance) *config.Resource { return each.Resource })
	rivals := provider.FindRivals(p.File)
	// A resource is loaded on first use, so its instances stay on one goroutine.
	parallel.Map(groups, func(group []*Instance) struct{} {
		for _, each := range group {
			observeInstance(each, rivals)
		}
		return struct{}{}
	})
}

func observeInstance(of *Instance, rivals provider.Rivals) {
	var hooks provider.PlanHooks
	if r := of.typed(); r != nil {
		hooks = provider.PlanHooksOf(r)
	}
	var root *schema.Node
	var text *rebuilder
	if of.Text != nil {
		text, root = rebuildText(of)
	} else if of.Resource != nil && of.IsChanged() {
		root, _ = SchemaOf(of.Resource) // Propose reports the error, if the block is selected.
	}
	of.SetKeys = lists.Map(hooks.KeyedSet.Keys(of.State.Planned), strings.Clone)
	if trial := of.Plan.Trial; trial != nil {
		_, of.IsUnsure = slices.BinarySearch(trial.Unsure, of.Address)
	}
	if of.IsUnsure && of.IsChanged() {
		of.describe(told(outcome.Remark{Text: WhyUnsure, Advice: "from-plan reads a plan that you make yourself"}))
		return
	}
	if of.IsChanged() {
		of.HasDrifted = of.MayBeReverted()
		of.Leaves = classify(of, root, hooks.KeyedSet)
		of.replacedByDrift = replacedByDrift(of)
		for i := range of.Leaves {
			explainLeaf(&of.Leaves[i], rivals)
			of.Leaves[i].Planned = hashOfPlanned(of.Leaves[i])
		}
		splitUnknownMaps(of)
		of.shifted = shiftedEntries(of)
		if text != nil {
			text.settle()
		}
	}
	describeRest(of, hooks)
}

func explainLeaf(l *Leaf, rivals provider.Rivals) {
	of := l.Instance
	l.Replaces = of.isForcedBy(l.Path)
	l.IsIdentity, l.Shown = l.Replaces && isIdentity(*l), shownValues(*l)
	if l.Kind == AddedKey || l.Kind == SavedKey || l.Kind == AddedBlock || l.Whole == outcome.WholeSet ||
		l.Whole == outcome.WholeList {
		l.rivals = rivals.At(of.Instance, l.Path)
	}
	if of.Resource == nil || of.Resource.Bodies() == nil {
		return
	}
	if explainKey(l); l.Told != nil {
		return
	}
	if l.Kind != Edited {
		l.DiffersFromSource = differsFromSource(*l)
		return
	}
	// A replacement starts afresh, so what the provider once filled in looks deleted.
	l.Unlisted = of.Action == planfile.Replaced && !l.Replaces && of.Resource.IsUnset(l.Path)
	l.MovesBy, l.isRespelt = of.MovesBy(l.Path), isRespelt(of, l.Path)
}

var hashSeed = maphash.MakeSeed()

// hashOfPlanned passes over a value that differs between any two plans.
func hashOfPlanned(l Leaf) uint64 {
	if l.Whole == outcome.NotWhole || l.Instance.Action != planfile.Updated || l.MovesBy != "" {
		return 0
	}
	return maphash.String(hashSeed, l.Instance.At(slices.Concat(l.Path, l.Inner)).Planned.Raw)
}

// isIdentity knows the argument that names an object by its own name, or by a value that ends the object's ID.
func isIdentity(l Leaf) bool {
	path := l.Path
	if len(path) == 3 && path[0].Name == "metadata" {
		path = path[2:]
	}
	id, live := l.Instance.State.Live.Get("id").Str, planfile.At(l.Instance.State.Live, l.Path).Str
	return len(path) == 1 && (path[0].Name == "name" || path[0].Name == "namespace" ||
		live != "" && (id == live || strings.HasSuffix(id, "/"+live)))
}

// shownValues returns the live and the configured value of a leaf, or none if either may be sensitive. It trusts the
// plan's marks, so it shows nothing from a version that writes none.
func shownValues(l Leaf) outcome.Values {
	const maxShown = 200
	of := l.Instance
	for _, marks := range []gjson.Result{of.LiveMarks, of.PlannedMarks} {
		if !marks.Exists() || planfile.IsMarked(marks, l.Path) || planfile.HasMark(planfile.At(marks, l.Path)) ||
			l.Inner != nil && planfile.HasMark(marks) || l.InKeyedSet {
			return outcome.Values{}
		}
	}
	v := of.At(slices.Concat(l.Path, l.Inner))
	show := func(value gjson.Result) string {
		if len(value.Raw) > maxShown {
			return strings.ToValidUTF8(value.Raw[:maxShown], "") + "…"
		}
		return strings.Clone(cmp.Or(value.Raw, "null"))
	}
	if l.IsUnknown || l.Kind == UnderUnknown {
		return outcome.Values{Live: show(v.Live), Configured: "(known after apply)"}
	}
	return outcome.Values{Live: show(v.Live), Configured: show(v.Planned)}
}

// differsFromSource is no proof of an old plan, since providers respell some values.
func differsFromSource(l Leaf) bool {
	expr, _ := l.Instance.Resource.Written(l.Path)
	value, literal := source.Literal(expr)
	if !literal {
		return false
	}
	text, ok := evaluate.Text(value)
	return ok && text != planfile.Text(l.Instance.At(l.Path).Planned)
}

func replacedByDrift(of *Instance) bool {
	// Every forcing path has a leaf.
	return len(of.ReplacePaths.Array()) > 0 && of.IsReplacedByArgument() &&
		!slices.ContainsFunc(of.Leaves, func(l Leaf) bool {
			return (l.Kind.IsEdit() || l.Kind == SavedKey) && of.isForcedBy(l.Path)
		})
}

// isForcedBy reports whether a change at a path replaces the instance.
func (i *Instance) isForcedBy(path schema.Path) bool {
	return slices.ContainsFunc(i.ReplacePaths.Array(), func(steps gjson.Result) bool {
		return overlaps(path, steps.Array())
	})
}

func overlaps(path schema.Path, steps []gjson.Result) bool {
	for i, step := range planfile.Steps(path[:min(len(path), len(steps))]) {
		if step != steps[i].String() {
			return false
		}
	}
	return true
}

// description is of a difference that lies in no argument, or that a provider's hook explains.
type description struct {
	path   string
	reason outcome.Reason
	cause  outcome.Cause
	remark outcome.Remark
}

// told describes a difference in another package's words.
func told(remark outcome.Remark) description {
	return description{reason: outcome.ToldByProvider, cause: outcome.Unclear, remark: remark}
}

func (i *Instance) describe(what description) {
	i.Leaves = append(i.Leaves,
		Leaf{Kind: Described, description: what, Instance: i, Replaces: what.reason == outcome.Replaced})
}

// describeRest adds the differences that comparing the arguments does not find.
func describeRest(of *Instance, hooks provider.PlanHooks) {
	var update *outcome.Remark
	if hooks.ExplainUpdate != nil && len(of.Leaves) == 0 {
		update = hooks.ExplainUpdate(of.Instance)
	}
	if hooks.HiddenDrift != nil {
		for _, change := range hooks.HiddenDrift(of.Instance, of.Resource, of.ModuleScope()) {
			of.Leaves = append(of.Leaves, Leaf{Kind: Described, Instance: of, Path: copyPath(change.HandOver),
				description: description{change.Path, outcome.ToldByProvider, cmp.Or(change.Cause, outcome.Outside),
					change.Remark}})
		}
	}
	switch {
	case of.Vanished && undoer(of) != nil:
		of.describe(told(*undoer(of)))
	case of.Vanished:
		of.describe(description{reason: outcome.Vanished, cause: outcome.Outside})
	case !of.Exists():
		of.describe(description{reason: outcome.Created, cause: outcome.Configuration})
	case of.Action == planfile.Replaced && (!of.IsReplacedByArgument() ||
		len(of.ReplacePaths.Array()) == 0 && of.Text == nil):
		of.describe(description{reason: outcome.Replaced, cause: outcome.Configuration})
	case update != nil:
		of.describe(told(*update))
	case of.Text != nil && of.Text.IsCut: // Its cause may be among the missing lines.
	case of.IsChanged() && len(of.Leaves) == 0:
		of.describe(description{reason: outcome.Unexplained, cause: outcome.Unclear})
	}
}

// copyPath lets go of the plan's text, which the names in a path point into.
func copyPath(path schema.Path) schema.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Name = strings.Clone(path[i].Name)
	}
	return path
}

// movesByFunction is false for a data source.
func (l Leaf) movesByFunction() bool { return strings.HasSuffix(l.MovesBy, "()") }

// splitUnknownMaps names the keys to blame in a map that is unknown whole, as one
// timestamp() in it makes it. Keys that were edited beside them are named too.
func splitUnknownMaps(of *Instance) {
	for i, whole := range of.Leaves {
		if !whole.isUnknownMap || !whole.movesByFunction() {
			continue
		}
		configured := of.ConfiguredKeys(whole.Path)
		for _, key := range configured.Keys() {
			found := Leaf{Kind: Edited, Path: whole.Path.Key(key), Instance: of, Replaces: whole.Replaces}
			text, known := evaluate.Text(configured.Values[key])
			if found.MovesBy = of.MovesBy(found.Path); found.movesByFunction() {
				of.Leaves[i].Unlisted = true
			} else if !known || text == planfile.Text(of.At(found.Path).Live) {
				continue
			}
			of.Leaves = append(of.Leaves, found)
		}
	}
}

// shiftedEntries returns the entries with a position whose element the plan renames.
// Terraform keeps the ignored value by position, so it lands on another element.
func shiftedEntries(of *Instance) (shifted []schema.Path) {
	if of.LacksSchema || of.Resource == nil || of.Action != planfile.Updated {
		return nil
	}
	for _, effect := range of.Resource.List().Effects(of.Resource.Verdict) {
		for at, step := range effect.Ignores {
			if step.Kind != schema.IndexStep {
				continue
			}
			name, list := of.State.At(effect.Ignores[:at+1].Attr("name")), of.Resource.Judge(effect.Ignores[:at]).Node
			if list != nil && !list.Single() && name.Live.Str != "" && name.Planned.Str != "" &&
				name.Live.Str != name.Planned.Str {
				shifted = append(shifted, effect.Ignores)
				break
			}
		}
	}
	return shifted
}
