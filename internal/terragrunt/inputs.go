package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/source"
)

// Inputs returns what the unit gives variables, as two objects. Terraform takes the first from its environment, so
// any variable file wins over it. The second comes from extra_arguments, and wins over the files that Terraform loads
// by itself. What only a run of Terragrunt could tell, such as a dependency's output, is unknown.
func (u *Unit) Inputs(b *form.Builder) (settings, arguments *form.Form) {
	if filepath.Base(u.File.Path) == stackFile { // the unit's own file is not at hand
		return b.Version(u.File.Path), form.Null()
	}
	own := u.config(b)
	below, above := []*form.Form{own.merged("inputs")}, []*form.Form(nil)
	for _, extra := range own.extraArguments() {
		variables, more := extra.of.variablesOf(extra.body, u)
		below, above = append(below, variables), append(above, more...)
	}
	return b.Merge(below...), b.Merge(above...)
}

// extra is an extra_arguments block, and the file that holds it.
type extra struct {
	label string
	body  hcl.Body
	of    *config
}

// extraArguments returns the blocks in the order in which they apply. One replaces an included one of its name.
func (c *config) extraArguments() (all []extra) {
	for _, parent := range c.includes() {
		if parent.strategy != "no_merge" {
			all = append(all, parent.extraArguments()...)
		}
	}
	for _, settings := range c.blocks("terraform", 0) {
		for _, block := range source.Nested(settings.Body, "extra_arguments", 1) {
			own := extra{block.Labels[0], block.Body, c}
			if i := slices.IndexFunc(all, func(other extra) bool { return other.label == own.label }); i >= 0 {
				all[i] = own
			} else {
				all = append(all, own)
			}
		}
	}
	return all
}

// variablesOf returns what an extra_arguments block sets through the environment, and through each argument.
func (c *config) variablesOf(body hcl.Body, u *Unit) (settings *form.Form, arguments []*form.Form) {
	list := func(name string) (items []*form.Form, complete bool) {
		given := c.Expr(source.Argument(body, name))
		_, items, complete = c.Items(given)
		if !complete && !given.IsNull() && name != "commands" {
			arguments = append(arguments, c.Unknown(name, given, c.Version("*.tfvars*")))
		}
		return items, complete
	}
	commands, complete := list("commands")
	if complete && !slices.ContainsFunc(commands, func(command *form.Form) bool {
		text, known := command.Text()
		return !known || text == "plan" || text == "apply"
	}) {
		return form.Null(), nil
	}
	files := c.Scope
	files.Dirs = []string{u.Path, cmp.Or(u.SourceDir, u.Path)}
	addFile := func(name *form.Form, isOptional bool) {
		switch _, known := name.Text(); {
		case !known:
			arguments = append(arguments,
				c.Unknown("variable file", name, c.Version(cmp.Or(files.Glob(name), "*.tfvars*"))))
		case !isOptional || c.Exists(files.Glob(name)):
			arguments = append(arguments, c.VarFile(files.Glob(name)))
		}
	}
	words, _ := list("arguments")
	for i := 0; i < len(words); i++ {
		flag, value := c.Cut(words[i], "=")
		if strings.HasPrefix(flag, "--") { // Terraform takes two dashes for one.
			flag = flag[1:]
		}
		if value == nil && (flag == "-var" || flag == "-var-file") && i+1 < len(words) {
			i++
			value = words[i]
		}
		switch {
		case flag == "-var-file" && value != nil:
			addFile(value, false)
		case flag == "-var" && value != nil:
			if name, given := c.Cut(value, "="); given != nil {
				arguments = append(arguments, c.Object(map[string]*form.Form{name: given}))
			} else {
				arguments = append(arguments, c.Unknown(flag, value))
			}
		}
	}
	for _, name := range []string{"required_var_files", "optional_var_files"} {
		names, _ := list(name)
		for _, each := range names {
			addFile(each, name == "optional_var_files")
		}
	}
	variables, environment := map[string]*form.Form{}, c.Expr(source.Argument(body, "env_vars"))
	for _, key := range environment.Keys() {
		if name, isVariable := strings.CutPrefix(key, "TF_VAR_"); isVariable {
			variables[name] = c.Attr(environment, key)
		}
	}
	return c.Object(variables), arguments
}
