package provider

import (
	"iter"
	"slices"

	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// rivalry is a resource type that manages a part of another resource's field.
type rivalry struct {
	// owner is the type that has the field, or "" for any.
	owner, field string
	// The rival's argument link holds the value of the owner's argument id.
	link, id string
	// key is where the rival names one key of the field, if that is a map.
	key string
	// selector, if set, is an argument that must hold the field's name.
	selector string
}

// rivalries goes by the rival's type.
var rivalries = map[string][]rivalry{
	"aws_vpc_security_group_ingress_rule": {{owner: "aws_security_group", field: "ingress", link: "security_group_id",
		id: "id"}},
	"aws_vpc_security_group_egress_rule": {{owner: "aws_security_group", field: "egress", link: "security_group_id",
		id: "id"}},
	"aws_security_group_rule": {
		{owner: "aws_security_group", field: "ingress", link: "security_group_id", id: "id", selector: "type"},
		{owner: "aws_security_group", field: "egress", link: "security_group_id", id: "id", selector: "type"},
	},
	"aws_route":                      {{owner: "aws_route_table", field: "route", link: "route_table_id", id: "id"}},
	"aws_iam_role_policy":            {{owner: "aws_iam_role", field: "inline_policy", link: "role", id: "name"}},
	"aws_iam_role_policy_attachment": {{owner: "aws_iam_role", field: "managed_policy_arns", link: "role", id: "name"}},
	"aws_autoscaling_group_tag": {{owner: "aws_autoscaling_group", field: "tag", link: "autoscaling_group_name",
		id: "name", key: "tag.0.key"}},
	"google_compute_attached_disk": {{owner: "google_compute_instance", field: "attached_disk", link: "instance",
		id: "id"},
		{owner: "google_compute_instance", field: "attached_disk", link: "instance", id: "name"},
		{owner: "google_compute_instance", field: "attached_disk", link: "instance", id: "self_link"}},
	"azuread_application_identifier_uri": {{owner: "azuread_application", field: "identifier_uris",
		link: "application_id", id: "id"}},
	"azuread_group_member":  {{owner: "azuread_group", field: "members", link: "group_object_id", id: "object_id"}},
	"postgresql_grant_role": {{owner: "postgresql_role", field: "roles", link: "role", id: "name"}},
	"aws_ec2_tag":           {{field: "tags", link: "resource_id", id: "id", key: "key"}},
	"aws_ecs_tag":           {{field: "tags", link: "resource_arn", id: "arn", key: "key"}},
	"aws_dynamodb_tag":      {{field: "tags", link: "resource_arn", id: "arn", key: "key"}},
}

// Rivals finds the resources of a plan that manage a part of another one.
type Rivals map[claim][]string

type claim struct{ owner, field, idArgument, id, key string }

// FindRivals indexes a plan. The result points into the plan's text.
func FindRivals(plan *planfile.Plan) Rivals {
	found := Rivals{}
	for _, each := range plan.Instances {
		for _, r := range rivalries[each.Type] {
			live := each.State.Live
			at := claim{owner: r.owner, field: r.field, idArgument: r.id, id: live.Get(r.link).String()}
			if r.key != "" {
				at.key = live.Get(r.key).String()
			}
			if at.id != "" && (r.selector == "" || live.Get(r.selector).String() == r.field) {
				found[at] = append(found[at], each.Address)
			}
		}
	}
	return found
}

// At returns the addresses of the resources that account for all that a live object has at a path beyond its plan.
// More elements than rivals mean that an outsider is at work too.
func (r Rivals) At(of *planfile.Instance, path schema.Path) (rivals []string) {
	key, isKey := path.FinalKey()
	if len(r) == 0 || len(path) != 1 && (!isKey || len(path) != 2) {
		return nil
	}
	for _, owner := range []string{"", of.Type} {
		for _, argument := range []string{"id", "arn", "name", "self_link", "object_id"} {
			rivals = slices.Concat(rivals,
				r[claim{owner, path[0].Name, argument, of.State.Live.Get(argument).String(), key}])
		}
	}
	field := of.State.At(path)
	if surplus := len(field.Live.Array()) - len(field.Planned.Array()); !isKey &&
		(surplus < 1 || surplus > len(rivals)) {
		return nil
	}
	return rivals
}

// Owners returns the instances that have a field of which an instance manages a part, each with that field.
func Owners(plan *planfile.Plan, of *planfile.Instance) iter.Seq2[*planfile.Instance, schema.Path] {
	return func(yield func(*planfile.Instance, schema.Path) bool) {
		for _, r := range rivalries[of.Type] {
			link := of.State.Planned.Get(r.link).String()
			for _, each := range plan.Instances {
				if each.Type == r.owner && link != "" && each.State.Live.Get(r.id).String() == link &&
					!yield(each, schema.Path{}.Attr(r.field)) {
					return
				}
			}
		}
	}
}

// IsSteady reports whether a data source only restates its arguments or the
// account, so that a new value from it is the user's own edit.
func IsSteady(dataType string) bool {
	return slices.Contains([]string{
		"archive_file", "cloudinit_config", "local_file", "template_file", "aws_iam_policy_document",
		"google_iam_policy",
		"aws_caller_identity", "aws_partition", "aws_region", "azurerm_client_config", "azurerm_subscription",
		"google_project",
	}, dataType)
}
