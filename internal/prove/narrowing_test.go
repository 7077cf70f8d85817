package prove

import (
	"fmt"
	"os"
	"testing"

	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/schema"
)

func TestAValueThatMovesIsFollowedToItsSource(t *testing.T) {
	const (
		newest = "data.aws_ami.newest"
		code   = `resource "terraform_data" "it" {
  for_each = %s
  input    = %s
}
resource "terraform_data" "between" {
  input            = data.aws_ami.newest.id
  triggers_replace = random_id.steady.hex
}
module "m" {
  source   = "./m"
  for_each = { a = data.aws_ami.newest.id }
  given    = each.value
}
`
		module = `variable "given" {}
output "given" { value = var.given }
output "steady" { value = random_id.steady.hex }
`
		unchanged = `{"format_version": "1.2", "resource_changes": [{"address": "terraform_data.it[\"a\"]",
"index": "a", "type": "terraform_data", "name": "it", "change": {"actions": ["no-op"], "before": {}, "after": {}}}]}`
		moving, steady = "{ a = data.aws_ami.newest.id }", "{ a = random_id.steady.hex }"
	)
	for _, c := range []struct{ forEach, input, want string }{
		{moving, "each.value", newest},
		{moving, "each.key", ""},
		{steady, "each.value", ""},
		{steady, `module.m["a"].given`, newest},
		{steady, "module.m[each.key].given", newest},
		{steady, "module.m[each.key].steady", ""},
		{steady, "module.m[*].given", newest},
		{steady, "terraform_data.between.output", newest},
		{steady, "terraform_data.between.triggers_replace", ""},
		{steady, "time_rotating.daily.id", "time_rotating.daily"},
	} {
		t.Run(c.input, func(t *testing.T) {
			roots, at := rootsWith(t, fmt.Sprintf(code, c.forEach, c.input))
			if err := os.Mkdir("m", 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile("m/main.tf", []byte(module), 0o600); err != nil {
				t.Fatal(err)
			}
			plans, err := roots.load(at.source(trial.Plan{JSON: []byte(unchanged)}))
			if err != nil {
				t.Fatal(err)
			}
			if got := plans.Plans[0].Instances[0].MovesBy(schema.Path{}.Attr("input")); got != c.want {
				t.Errorf("with for_each = %s, got %q, want %q", c.forEach, got, c.want)
			}
		})
	}
}
