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

// config is one file of Terragrunt's, as one unit sees it.
type config struct {
	form.Scope
	path string
	body hcl.Body // nil if the file cannot be read
	// dir is what Terragrunt's functions take for the unit's directory.
	dir      string
	includer *config
	origin   *stackBlock
	// depth counts the files through which it is read.
	depth int

	locals   map[string]*form.Form
	read     map[string]*form.Form // by path
	included []include
	isRead   bool // whether included is
}

type include struct {
	*config
	label, strategy string
}

// in completes the config, and reads its file unless that is done.
func (c *config) in(b *form.Builder) *config {
	if c.body == nil {
		c.body = b.Body(c.path)
	}
	c.locals, c.read = map[string]*form.Form{}, map[string]*form.Form{}
	c.Scope = form.Scope{Builder: b, Name: c.name, Function: c.function, Dirs: []string{filepath.Dir(c.path)}}
	return c
}

func (u *Unit) config(b *form.Builder) *config {
	return (&config{path: u.File.Path, dir: u.Path, origin: u.origin}).in(b)
}

// text works out a string, or returns as much of its start as is known.
func (c *config) text(expr hcl.Expression) (text string, known bool) {
	value := c.Expr(expr)
	if text, known = value.Text(); !known {
		text = value.Start()
	}
	return text, known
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
		path, known := c.text(source.Argument(block.Body, "path"))
		if !known {
			path = "*.hcl"
		}
		strategy, _ := source.String(source.Argument(block.Body, "merge_strategy"))
		parent := &config{path: files.From(c.dir, path), dir: c.dir, includer: c, origin: c.origin, depth: c.depth}
		c.included = append(c.included, include{parent.in(c.Builder), strings.Join(block.Labels, ""), strategy})
	}
	return c.included
}

// layers returns the file, and then those that are merged into it, by precedence.
func (c *config) layers() []*config {
	layers := []*config{c}
	for _, parent := range slices.Backward(c.includes()) {
		if parent.body != nil && parent.strategy != "no_merge" {
			layers = append(layers, parent.config)
		}
	}
	return layers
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
				switch parent.label {
				case "":
					return c.Attr(parent.exposed(), label)
				case label:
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
	for _, layer := range append(cmp.Or(c.includer, c).layers(), c) {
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
			stack := &config{path: c.origin.file, dir: c.origin.dir, origin: c.origin.outer, depth: c.depth}
			c.read[""] = c.Merge(stack.in(c.Builder).Expr(c.origin.values))
		}
	}
	return c.read[""]
}

// pathText is a path as Terragrunt's functions return it. It is unknown for "".
func (c *config) pathText(path string) *form.Form {
	if path == "" {
		return c.Unknown("path")
	}
	return c.String(filepath.ToSlash(path))
}

func (c *config) function(name string, args []*form.Form) *form.Form {
	relative := func(from, to string) *form.Form {
		path, _ := filepath.Rel(from, to)
		return c.pathText(path)
	}
	switch name {
	case "get_terragrunt_dir":
		return c.pathText(c.dir)
	case "get_parent_terragrunt_dir":
		return c.pathText(c.parentDir(args))
	case "get_repo_root":
		return c.pathText(files.RepositoryOf(c.dir))
	case "get_path_from_repo_root":
		return relative(files.RepositoryOf(c.dir), c.dir)
	case "get_path_to_repo_root":
		return relative(c.dir, files.RepositoryOf(c.dir))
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
// It returns "" if that file is not known.
func (c *config) parentDir(args []*form.Form) string {
	if c.includer != nil {
		return filepath.Dir(c.path)
	}
	var label string
	if len(args) > 0 {
		label, _ = args[0].Text()
	}
	for _, parent := range c.includes() {
		switch {
		case label != "" && parent.label != label:
		case parent.body == nil:
			return ""
		default:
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
			return c.pathText(filepath.Join(dir, name))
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
		return c.Unknown(function, args[0], c.Version(path)).SecretIf(true)
	case !known || c.depth == maxReadDepth:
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
		c.read[path] = (&config{path: path, dir: filepath.Dir(path), depth: c.depth + 1}).in(c.Builder).exposed()
	}
	return c.read[path]
}
