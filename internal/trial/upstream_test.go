package trial

import (
	"strings"
	"testing"
)

func TestOnlyWhatMayConfigureAProviderIsUpstream(t *testing.T) {
	const plan = `{"configuration": {"provider_config": {
		"a": {"full_name": "a", "expressions": {"host": {"references": ["local.host"]}}},
		"b": {"full_name": "b", "expressions": {"host": {"constant_value": "b"}}}}},
	"resource_changes": [
		{"address": "x.shared[0]", "change": {"after": "shared"}}, {"address": "x.one", "change": {"after": "one"}},
		{"address": "x.alias", "change": {"after_unknown": "alias"}},
		{"address": "x.each", "change": {"actions": "each"}},
		{"address": "x.constant", "change": {"after": "constant"}}]}`
	const state = `{"resources": [
		{"mode": "managed", "provider": "provider[\"a\"]",
			"instances": [{"dependencies": ["x.shared"]}, {"dependencies": ["x.one", "x.shared"]}]},
		{"mode": "data", "provider": "provider[\"a\"]", "instances": [{}]},
		{"mode": "managed", "provider": "provider[\"a\"].alias", "instances": [{"dependencies": ["x.alias"]}]},
		{"mode": "managed", "instances": [{"provider": "provider[\"a\"].each[\"k\"]", "dependencies": ["x.each"]}]},
		{"mode": "managed", "provider": "provider[\"b\"]", "instances": [{"dependencies": ["x.constant"]}]}]}`
	found := upstreamIn([]byte(plan), []byte(state))
	for value, want := range map[string]bool{
		"shared": true, "alias": true, "each": true, "one": false, "constant": false,
	} {
		if got := found.differsIn([]byte(strings.Replace(plan, `"`+value+`"`, `"other"`, 1))); got != want {
			t.Errorf("got %t for a change to x.%s", got, value)
		}
	}
}
