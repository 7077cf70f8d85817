package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/source"
)

const (
	valuesFile = "terragrunt.values.hcl"
	// maxReadDepth ends the reading of files that read each other.
	maxReadDepth = 16
)

// Inputs returns what the unit gives variables, as two objects. Terraform takes the first from its environment, so
// any variable file wins over it. The second comes from extra_arguments, and wins over the files that Terraform loads
// by itself. What only a run of Terragrunt could tell, such as a dependency's output, is unknown.
func (u *Unit) Inputs(b *form.Builder) (settings, arguments *form.Form) {
	if filepath.Base(u.File.Path) == stackFile { // the unit's own file is not at hand
		return b.Version(u.File.Path), form.Null()
	}
	own := newConfig(b, u.File.Path, u.Path, nil, maxReadDepth)
	own.origin = u.origin
	below, above := []*form.Form{own.merged("inputs")}, []*form.Form(nil)
	for _, extra := range own.extraArguments() {
		variables, more := extra.of.variablesOf(extra.body, u)
		below, above = append(below, variables), append(above, more...)
	}
	return b.Merge(below...), b.Merge(above...)
}

// config is one file of Terragrunt's, as one unit sees it.
type config struct {
	form.Scope
	path string
	body hcl.Body // nil if the file cannot be read
	// dir is what Terragrunt's functions take for the unit's directory.
	dir      string
	includer *config
	origin   *stackBlock
	depth    int

	locals   map[string]*form.Form
	read     map[string]*form.Form // by path
	included []include
	isRead   bool // whether included is
}

type include struct {
	*config
	label, strategy string
}

func newConfig(b *form.Builder, path, dir string, includer *config, depth int) *config {
	c := &config{path: path, dir: dir, includer: includer, depth: depth, body: b.Body(path),
		locals: map[string]*form.Form{}, read: map[string]*form.Form{}}
	c.Scope = form.Scope{Builder: b, Name: c.name, Function: c.function, Dirs: []string{filepath.Dir(path)}}
	return c
}

func (c *config) blocks(blockType string, labels int) hcl.Blocks {
	if c.body == nil {
		return nil
	}
	return source.Nested(c.body, blockType, labels)
}

// includes returns the included files. A later one wins over an earlier one.
func (c *config) includes() []include {
	if c.isRead || c.includer != nil {
		return c.included
	}
	c.isRead = true
	blocks := c.blocks("include", 1)
	if len(blocks) == 0 || !source.IsJSON(c.path) { // JSON would give the same block again
		blocks = append(c.blocks("include", 0), blocks...)
	}
	for _, block := range blocks {
		path, known := c.Expr(source.Argument(block.Body, "path")).Text()
		if !known {
			path = "*.hcl"
		}
		strategy, _ := source.String(source.Argument(block.Body, "merge_strategy"))
		parent := newConfig(c.Builder, files.From(c.dir, path), c.dir, c, c.depth)
		parent.origin = c.origin
		c.included = append(c.included, include{parent, strings.Join(block.Labels, ""), strategy})
	}
	return c.included
}

// merged returns a top-level argument together with those of the included files.
func (c *config) merged(name string) *form.Form {
	if c.body == nil {
		return c.Version(c.path)
	}
	found := c.Expr(source.Argument(c.body, name))
	for _, parent := range slices.Backward(c.includes()) {
		switch parent.strategy {
		case "no_merge":
		case "deep":
			found = c.MergeDeeply(c.Merge(parent.merged(name)), c.Merge(found))
		default:
			found = c.Merge(parent.merged(name), found)
		}
	}
	return found
}

func (c *config) name(name string) *form.Form {
	switch name {
	case "local":
		return c.Lazy(name, c.local)
	case "include":
		return c.Lazy(name, func(label string) *form.Form {
			for _, parent := range c.includes() {
				if parent.label == "" {
					return c.Attr(parent.exposed(), label)
				} else if parent.label == label {
					return parent.exposed()
				}
			}
			return c.Unknown("include." + label)
		})
	case "dependency":
		return c.Lazy(name, c.dependency)
	case "values":
		return c.values()
	}
	return c.Unknown(name)
}

func (c *config) local(name string) *form.Form {
	if c.body == nil {
		return c.Attr(c.Version(c.path), name)
	}
	if c.locals[name] == nil {
		c.locals[name] = form.Failure() // which also ends a cycle
		for _, block := range c.blocks("locals", 0) {
			if expr := source.Argument(block.Body, name); expr != nil {
				c.locals[name] = c.Expr(expr)
			}
		}
	}
	return c.locals[name]
}

// exposed is the file as another one sees it.
func (c *config) exposed() *form.Form {
	return c.Lazy("configuration", func(name string) *form.Form {
		switch {
		case c.body == nil:
			return c.Attr(c.Version(c.path), name)
		case name == "inputs":
			return c.Merge(c.merged(name))
		case name == "locals":
			locals := map[string]*form.Form{}
			for _, block := range c.blocks(name, 0) {
				for _, name := range form.NamesIn(block.Body) {
					locals[name] = c.local(name)
				}
			}
			return c.Object(locals)
		}
		return c.name(name)
	})
}

// dependency goes by the other unit's directory, since its outputs lie in its state.
func (c *config) dependency(label string) *form.Form {
	top := cmp.Or(c.includer, c)
	layers := []*config{top}
	for _, parent := range top.includes() {
		layers = append(layers, parent.config)
	}
	for _, layer := range layers {
		for _, block := range layer.blocks("dependency", 1) {
			if expr := source.Argument(block.Body, "config_path"); block.Labels[0] == label && expr != nil {
				place := layer.Expr(expr)
				if path, known := place.Text(); known {
					return c.Unknown("dependency " + files.From(c.dir, path))
				}
				return c.Unknown("dependency", place)
			}
		}
	}
	return c.Unknown("dependency." + label)
}

// values returns what a stack gives the unit, or the stack within it.
func (c *config) values() *form.Form {
	if c.read[""] == nil {
		if c.origin == nil {
			c.read[""] = c.VarFile(filepath.Join(c.dir, valuesFile))
		} else {
			stack := newConfig(c.Builder, c.origin.file, c.origin.dir, nil, c.depth)
			stack.origin = c.origin.outer
			c.read[""] = c.Merge(stack.Expr(c.origin.values))
		}
	}
	return c.read[""]
}

func (c *config) function(name string, args []*form.Form) *form.Form {
	relative := func(from, to string) *form.Form {
		path, _ := filepath.Rel(from, to)
		return c.String(filepath.ToSlash(path))
	}
	switch top := files.RepositoryOf(c.dir); name {
	case "get_terragrunt_dir":
		return c.String(c.dir)
	case "get_parent_terragrunt_dir":
		return c.String(c.parentDir(args))
	case "get_repo_root":
		return c.String(top)
	case "get_path_from_repo_root":
		return relative(top, c.dir)
	case "get_path_to_repo_root":
		return relative(c.dir, top)
	case "path_relative_to_include":
		return relative(c.parentDir(args), c.dir)
	case "path_relative_from_include":
		return relative(c.dir, c.parentDir(args))
	case "find_in_parent_folders":
		return c.findAbove(args)
	case "read_terragrunt_config", "read_tfvars_file", "sops_decrypt_file":
		if len(args) > 0 {
			return c.readFile(name, args)
		}
	}
	return nil
}

// parentDir returns the directory of the included file that a function's argument names, or of the only one.
func (c *config) parentDir(args []*form.Form) string {
	if c.includer != nil {
		return filepath.Dir(c.path)
	}
	var label string
	if len(args) > 0 {
		label, _ = args[0].Text()
	}
	for _, parent := range c.includes() {
		if label == "" || parent.label == label {
			return filepath.Dir(parent.path)
		}
	}
	return c.dir
}

func (c *config) findAbove(args []*form.Form) *form.Form {
	name, known := UnitFile, true
	if len(args) > 0 {
		name, known = args[0].Text()
	}
	if !known {
		return c.Unknown("find_in_parent_folders", args...)
	}
	for dir := c.dir; filepath.Dir(dir) != dir; {
		if dir = filepath.Dir(dir); c.Exists(filepath.Join(dir, name)) {
			return c.String(filepath.Join(dir, name))
		}
	}
	if len(args) > 1 {
		return args[1]
	}
	return form.Failure()
}

func (c *config) readFile(function string, args []*form.Form) *form.Form {
	from := c.Scope
	from.Dirs = []string{c.dir}
	path := from.Glob(args[0])
	switch _, known := args[0].Text(); {
	case function == "sops_decrypt_file":
		return c.Unknown(function, args[0], c.Version(path)).Secret()
	case !known || c.depth == 0:
		return c.Unknown(function, args[0], c.Version(path))
	case !c.Exists(path) && len(args) > 1:
		return args[1]
	case !c.Exists(path):
		return form.Failure()
	case function == "read_tfvars_file":
		return c.Encode("jsonencode", c.VarFile(path))
	}
	if c.Exists(filepath.Join(path, UnitFile)) && !strings.HasSuffix(path, ".hcl") {
		path = filepath.Join(path, UnitFile)
	}
	if c.read[path] == nil {
		c.read[path] = newConfig(c.Builder, path, filepath.Dir(path), nil, c.depth-1).exposed()
	}
	return c.read[path]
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
