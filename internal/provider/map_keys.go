package provider

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// judgeUnsetMap knows that a map which the provider fills in keeps its live keys only while it is null. Terraform
// turns it into a map of the ignored keys alone, as soon as one of them is live.
func judgeUnsetMap(j judged) *Drawback {
	if _, isKey := j.Path.FinalKey(); !isKey {
		return nil
	}
	if NeverDrifts(j.r, j.Path) != nil && !rowOf(j.r).savesKeys {
		return nil // the key is not in state, so Terraform leaves the map null
	}
	parent := j.Path.Parent()
	always, ever := j.LeavesUnset(j.r, parent)
	if !ever || !j.isNew && j.isCovered(parent) { // The last reads the whole list, so it is asked last.
		return nil
	}
	drawback := &Drawback{Harm: Damages, Mendable: always, IsUnsure: !keepsWhileNull(j.r.Judge(parent).Candidate)}
	// Where only some instances are null, the others need the entry, so it may be the lesser evil.
	drawback.Grave = always && !drawback.IsUnsure
	drawback.Text = j.Text + " makes an apply delete the map's other keys"
	if drawback.IsUnsure {
		drawback.Text = j.Text + " may make an apply delete the map's other keys"
	}
	if always {
		drawback.Text += fmt.Sprintf(", since %s is not set", parent)
		drawback.Advice = "while it is not set, the provider keeps every key there, so none needs an entry"
	} else {
		drawback.Text += fmt.Sprintf(" wherever %s is null", parent)
		drawback.Advice = "give each key that others set an entry, or ignore the whole map"
	}
	if drawback.IsUnsure {
		drawback.Advice = "the schema does not tell whether the provider keeps every key of a null map; " +
			"if a plan without the entry deletes this one, " +
			map[bool]string{true: "pass --unverified", false: "allow the finding"}[j.isNew]
	}
	return drawback
}

// keepsWhileNull reports whether a schema proves that a computed map keeps its live keys. Another major version may
// not compute the map, and only the old SDK, which makes every id optional, cannot give one a default.
func keepsWhileNull(by config.Candidate) bool {
	id := by.Node.Fields["id"]
	return by.Fit != schema.OtherMajor && id != nil && id.Computed() && !id.ReadOnly()
}

// FillsIn reports whether the path of a loaded resource is a map that the provider may fill in unless it is set.
func FillsIn(r *config.Resource, path schema.Path) bool {
	judged := r.Judge(path)
	return judged.Fault == schema.Sound && !judged.ReadOnly && judged.Node != nil && judged.Node.Kind == schema.Map &&
		judged.Node.Computed() && path.String() != rowOf(r).resets
}

// LeavesUnset reports whether a loaded resource leaves a map for the provider to fill in: whatever its variables are,
// and in any known instance.
func (k Keys) LeavesUnset(r *config.Resource, path schema.Path) (always, ever bool) {
	if !FillsIn(r, path) {
		return false, false
	}
	expr, unset := r.Written(path)
	// Each key of a large map may bring this question, so the cheap answers come first.
	if expr == nil || buildsMap(expr) {
		return unset, unset
	}
	if value := k.bare.Value(expr); value.IsKnown() {
		return value.IsNull(), value.IsNull()
	}
	for instance := range k.instances(r, func(evaluate.Scope) bool { return !k.MayBeNull(expr) }) {
		if instance.Value(expr).IsNull() {
			return false, true
		}
	}
	return false, false
}

// instances yields the scope of each instance that a loaded resource may have.
func (k Keys) instances(r *config.Resource, isSettled func(evaluate.Scope) bool) iter.Seq[evaluate.Scope] {
	return func(yield func(evaluate.Scope) bool) {
		count := r.Argument("count")
		for _, scope := range k.scopes(isSettled) {
			if count != nil && scope.Value(count).RawEquals(cty.Zero) {
				continue
			}
			for _, instance := range scope.Instances(r.Argument("for_each")) {
				if !yield(instance) {
					return
				}
			}
		}
	}
}

// MayBeNull reports whether the source leaves it open that a map is null.
func (k Keys) MayBeNull(expr hcl.Expression) bool {
	if expr == nil || buildsMap(expr) {
		return false
	}
	known := k.bare.Map(expr)
	return len(known.Values) == 0 && !known.Complete
}

func buildsMap(expr hcl.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr:
		return true
	case *hclsyntax.FunctionCallExpr:
		return expr.Name == "merge" || expr.Name == "coalesce"
	}
	return false
}

// judgeCase finds an entry that is one key to the API and two to the provider.
func judgeCase(j judged) *Drawback {
	key, isKey := j.Path.FinalKey()
	if !isKey || !isCaseBlind(j.r, j.Path.Parent()) {
		return nil
	}
	parent := j.Path.Parent()
	if !j.isNew && j.isCovered(parent) {
		return nil
	}
	// One caller's or environment's spelling is enough, also where another has the entry's own.
	twin := ""
	for instance := range j.instances(j.r, func(bare evaluate.Scope) bool { return bare.MapAt(j.r, parent).Complete }) {
		other := otherCase(key, instance.MapAt(j.r, parent).Keys())
		if other != "" && !j.list.Has(parent.Key(other)) {
			twin = other
		}
	}
	if twin == "" {
		return nil
	}
	return &Drawback{Harm: Damages, Grave: true, Remark: outcome.Remark{
		Text: fmt.Sprintf("%s differs from the configured key %s only by case, so the plan stays noisy and an apply "+
			"sends both spellings", j.Text, source.Quote(twin)),
		Advice: "spell the key in the configuration as the live object has it"}}
}

func isCaseBlind(r *config.Resource, path schema.Path) bool {
	test := rowOf(r).isCaseBlind
	return test != nil && test(path)
}

// otherCase returns the key that differs from one only by case, or "" if there is none or that one is there itself.
func otherCase(key string, keys []string) string {
	if slices.Contains(keys, key) {
		return ""
	}
	twin, _ := lists.Find(keys, func(other string) bool { return strings.EqualFold(other, key) })
	return twin
}

// ExplainCase explains a difference in a key that the live object and the plan spell in two cases, or returns nil.
func ExplainCase(r *config.Resource, of *planfile.Instance, path schema.Path) *outcome.Remark {
	key, isKey := path.FinalKey()
	if !isKey || !isCaseBlind(r, path.Parent()) {
		return nil
	}
	values := of.State.At(path.Parent())
	keysOf := func(object gjson.Result) []string { return slices.Sorted(maps.Keys(object.Map())) }
	ours, live := key, otherCase(key, keysOf(values.Live))
	if live == "" {
		ours, live = otherCase(key, slices.Concat(keysOf(values.Saved), keysOf(values.Planned))), key
	}
	if ours == "" {
		return nil
	}
	return &outcome.Remark{
		Text: fmt.Sprintf(
			"%s: the live object spells the key %s as %s, and an entry for either one leaves the plan noisy",
			path, source.Quote(ours), source.Quote(live)),
		Advice: fmt.Sprintf("write %s in the configuration", source.Quote(live))}
}

// judgeUnreported finds an entry for a key that is neither configured nor reported.
func judgeUnreported(j judged) *Drawback {
	why := NeverDrifts(j.r, j.Path)
	if why == nil {
		return nil
	}
	key, _ := j.Path.FinalKey()
	configured := j.bare.MapAt(j.r, j.Path.Parent())
	if _, set := configured.Values[key]; set || !configured.Complete {
		return nil
	}
	why.Harm, why.Mendable = Needless, true
	switch {
	case why.Instead != nil && j.isCovered(why.Instead[0]):
		why.Instead, why.Advice = nil, ""
	case !why.IsSafe && j.isNew:
		why.Advice = strings.TrimPrefix(why.Advice+"; if you once set the key, and a plan would now delete it, "+
			"pass --unverified", "; ")
	case !why.IsSafe:
		why.Advice = strings.TrimPrefix(why.Advice+"; keep the entry only if you once set that key, "+
			"since an apply may then delete it", "; ")
	}
	return why
}

// IsSetOnce reports whether a map's keys count only when the object is made, or in state alone. An entry for such a
// map is there for the user's own edits.
func IsSetOnce(r *config.Resource, path schema.Path, configured evaluate.Map) bool {
	name := path[len(path)-1].Name
	once := rowOf(r).setOnce[r.Type+"."+path.String()]
	return name == "triggers" || name == "keepers" || once != nil && configured.Complete &&
		!slices.ContainsFunc(configured.Keys(), func(key string) bool { return !slices.Contains(once, key) })
}

// rancherKey knows the keys whose differences the provider suppresses.
func rancherKey(_ *config.Resource, path schema.Path) *Drawback {
	key, isKey := path.FinalKey()
	if !isKey || len(path) != 2 || path[0].Name != "labels" && path[0].Name != "annotations" ||
		!strings.Contains(key, "cattle.io/") && !strings.Contains(key, "rancher.io/") ||
		key == "rancher.io/imported-cluster-version-management" {
		return nil
	}
	return &Drawback{Remark: outcome.Remark{Text: "the provider already keeps " + source.Quote(key) +
		" out of the plan"}}
}
