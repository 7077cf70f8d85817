package prove

import (
	"cmp"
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
resource "random_id" "moving" {
  keepers = { image = data.aws_ami.newest.id }
}
resource "random_id" "triggered" {
  lifecycle { replace_triggered_by = [time_rotating.daily] }
}
resource "aws_vpc" "stamped" {
  tags = { at = timestamp() }
}
data "template_file" "boot" {
  vars = { image = data.aws_ami.newest.id }
}
module "m" {
  source   = "./m"
  for_each = { a = data.aws_ami.newest.id }
  given    = each.value
}
`
		inJSON = `{"resource": {"terraform_data": {
"first": {"for_each": {"a": "${data.aws_ami.newest.id}"}, "input": "${each.value}"},
"second": {"for_each": {"a": "${random_id.steady.hex}"}, "input": "${each.value}"},
"stamped": {"input": [{"at": "${timestamp()}"}]}}}}`
		module = `variable "given" {}
output "given" { value = var.given }
output "steady" { value = random_id.steady.hex }
`
		unchanged = `{"format_version": "1.2", "resource_changes": [{"address": "terraform_data.it[\"a\"]",
"index": "a", "type": "terraform_data", "name": "it", "change": {"actions": ["no-op"], "before": {}, "after": {}}}]}`
		moving, steady = "{ a = data.aws_ami.newest.id }", "{ a = random_id.steady.hex }"
	)
	// Only audit heeds these, since other commands would take an edit for a value that moves.
	possible := map[string]string{
		"random_id.moving.hex":             newest,
		"random_id.triggered.id":           "time_rotating.daily",
		"aws_vpc.stamped.tags_all":         "timestamp()",
		"data.template_file.boot.rendered": newest,
		`templatefile("boot.tftpl", {})`:   "a template, which may change with no edit",
		"module.m":                         "module.m, which may change with no edit",
	}
	type example struct{ forEach, input, want string }
	examples := []example{
		{steady, `terraform_data.first["a"].input`, newest},
		{steady, `terraform_data.second["a"].input`, ""},
		{steady, "terraform_data.stamped.input", "timestamp()"},
		{steady, "aws_vpc.stamped.id", ""},
		{steady, "path.module", ""},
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
	}
	for input := range possible {
		examples = append(examples, example{steady, input, ""})
	}
	for _, c := range examples {
		t.Run(c.input, func(t *testing.T) {
			roots, at := rootsWith(t, fmt.Sprintf(code, c.forEach, c.input))
			if err := os.Mkdir("m", 0o700); err != nil {
				t.Fatal(err)
			}
			for name, text := range map[string]string{"m/main.tf": module, "more.tf.json": inJSON} {
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			plans, err := roots.load(at.source(trial.Plan{JSON: []byte(unchanged)}))
			if err != nil {
				t.Fatal(err)
			}
			it, path := plans.Plans[0].Instances[0], schema.Path{}.Attr("input")
			want := cmp.Or(c.want, possible[c.input])
			if it.Arguments()[0].MovesBy != want || it.MayMoveBy(path) != want {
				t.Errorf("audit finds %v and %q, want %q", it.Arguments(), it.MayMoveBy(path), want)
			}
			if got := it.MovesBy(path); got != c.want {
				t.Errorf("with for_each = %s, got %q, want %q", c.forEach, got, c.want)
			}
		})
	}
}
