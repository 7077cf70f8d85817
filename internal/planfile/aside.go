package planfile

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Aside is something that a plan does besides creating, updating, replacing and deleting its instances.
type Aside struct {
	Address string
	Verb    Verb
	// Action is the address of the action that is invoked.
	Action string
}

// Verb says what an Aside does.
type Verb string

// The verbs.
const (
	Invoke Verb = "invoke"
	Import Verb = "import"
	Move   Verb = "move"
	Forget Verb = "forget"
	// DeleteDeposed is for the old object that a failed replacement has left.
	DeleteDeposed Verb = "delete-deposed"
	SetOutput     Verb = "set-output"
)

func asidesOfChange(fields map[string]gjson.Result) (all []Aside) {
	addIf := func(holds bool, verb Verb) {
		if holds {
			all = append(all, Aside{Address: strings.Clone(fields["address"].Str), Verb: verb})
		}
	}
	first := fields["change"].Get("actions.0").Str
	addIf(fields["deposed"].Exists() && first == "delete", DeleteDeposed)
	addIf(first == "forget", Forget)
	addIf(fields["previous_address"].Exists(), Move)
	addIf(fields["change"].Get("importing").Exists(), Import)
	return all
}

func asidesOfPlan(top map[string]gjson.Result) (all []Aside) {
	for _, each := range top["action_invocations"].Array() {
		trigger := each.Get("lifecycle_action_trigger.triggering_resource_address").Str
		all = append(all, Aside{strings.Clone(trigger), Invoke, strings.Clone(each.Get("address").Str)})
	}
	top["output_changes"].ForEach(func(name, change gjson.Result) bool {
		if change.Get("actions.0").Str != "no-op" {
			all = append(all, Aside{Address: "output." + name.Str, Verb: SetOutput})
		}
		return true
	})
	return all
}
