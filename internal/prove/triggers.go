package prove

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
)

// missedTriggers returns the instances that a targeted plan leaves out, though one of its changes may replace them.
// A replace_triggered_by acts only in the plan that has the change, so no later apply would make up for that.
// Whole is a plan of every instance, with at least the same changes.
func missedTriggers(whole, targeted *plan.Set) (addresses []string) {
	planned := instancesOf(targeted)
	changed := slices.DeleteFunc(instancesInOrder(targeted),
		func(each *plan.Instance) bool { return !each.IsChanged() })
	for _, each := range instancesInOrder(whole) {
		if each.Action != planfile.Replaced || each.IsReplacedByArgument() || each.Resource == nil ||
			planned[instanceIDOf(each)] != nil {
			continue
		}
		if slices.ContainsFunc(changed, func(other *plan.Instance) bool { return mayWatch(each, other) }) {
			addresses = append(addresses, each.Address)
		}
	}
	return addresses
}

// mayWatch reports whether one instance's replace_triggered_by may name another.
func mayWatch(watcher, other *plan.Instance) bool {
	return watcher.Module == other.Module &&
		slices.ContainsFunc(config.Triggers(watcher.Resource.Declarations()), func(t config.Trigger) bool {
			if t.Resource != (config.Address{Type: other.Type, Name: other.Name}) {
				return false
			}
			if t.Key == nil || other.Key.IsNull() {
				return true
			}
			named, known := evaluate.Text(watcher.Scope().Value(t.Key))
			own, _ := evaluate.Text(other.Key)
			return !known || named == own
		})
}
