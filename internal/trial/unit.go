package trial

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// openUnit puts the code that Terragrunt prepared where the user's cache lies,
// so that relative paths, a local state's among them, lead to the user's files.
func (r *Root) openUnit(binary string) (err error) {
	for _, name := range []string{"TG_SOURCE", "TG_SOURCE_MAP"} {
		if os.Getenv(name) != "" {
			return outcome.Refuse(name+" makes Terragrunt plan other code than "+r.shown+" names", "unset it for this run")
		}
	}
	if r.unit, err = prepareUnit(r.life, r.shown, binary, r.private); err != nil {
		return err
	}
	if err := r.checkDependencyStates(); err != nil {
		return err
	}
	r.cli, r.args = r.unit.cli, r.unit.planArgs
	if r.unit.hooked {
		if err := r.addExtraArguments(); err != nil {
			return err
		}
	}
	if err := checkArgs(r.args, "in the extra_arguments of "+r.shown); err != nil {
		return err
	}
	r.dir, _ = rebase(r.cli.dir, r.unit.working, r.unit.cached)
	return r.standIn.graft(r.unit.cached, r.unit.working)
}

// checkDependencyStates refuses a dependency whose local state lies at a relative path that
// leaves its cache. The private cache lacks that state, so Terragrunt would take mock outputs.
func (r *Root) checkDependencyStates() error {
	downloads := r.unit.downloads()
	return filepath.WalkDir(downloads, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path == filepath.Join(downloads, cacheKey(r.unit.dir)) {
			return fs.SkipDir
		}
		if entry.Name() != "terraform.tfstate" {
			return nil
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		// A state has no backend. Init's record, which has the same name, lies in the data directory.
		state := gjson.GetBytes(text, "backend.config.path").Str
		if gjson.GetBytes(text, "backend.type").Str != "local" || filepath.IsAbs(state) {
			return nil
		}
		inCache, _ := rebase(filepath.Dir(filepath.Dir(path)), downloads, "")
		if _, inUnit, _ := strings.Cut(inCache, string(filepath.Separator)); !filepath.IsLocal(filepath.Join(inUnit, state)) {
			return outcome.Refuse("a dependency of "+r.shown+" has its local state at a relative path outside Terragrunt's cache",
				"give that backend an absolute path, as with get_terragrunt_dir()")
		}
		return nil
	})
}

// addExtraArguments does for a unit with hooks what Terragrunt does for any other.
func (r *Root) addExtraArguments() error {
	setVariables := 0
	blocks := r.unit.config.Terraform.Extra
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		block := blocks[name]
		if !slices.Contains(block.Commands, "plan") {
			continue
		}
		args := slices.Clone(block.Arguments)
		for _, file := range block.RequiredVarFiles {
			args = append(args, "-var-file="+file)
		}
		for _, file := range block.OptionalVarFiles {
			if exists(absolute(r.unit.dir, file)) {
				args = append(args, "-var-file="+file)
			}
		}
		if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "var") }) {
			setVariables++
		}
		r.args = append(r.args, args...)
		for name, value := range block.Env {
			r.cli.env = r.cli.env.with(name, value)
		}
	}
	// The later variable wins, and terragrunt render does not keep the blocks in order.
	if setVariables > 1 {
		return outcome.Refuse(r.shown+" has hooks on plan, and several extra_arguments blocks that set variables",
			"set the variables in one block")
	}
	return nil
}

// file is the resolved path of the unit's terragrunt.hcl.
func (u *preparedUnit) file() string {
	path, _ := resolve(filepath.Join(u.dir, unitFile))
	return path
}

// mayInclude reports whether another terragrunt.hcl lies where find_in_parent_folders looks.
func (u *preparedUnit) mayInclude(path string) bool {
	dir, _ := resolve(u.dir)
	_, below := rebase(dir, filepath.Dir(path), "")
	return below
}

// placeGenerated carries out a change to the unit's generate blocks. Terragrunt cannot
// be asked to, since it would evaluate a file at another place as another unit.
func (r *Root) placeGenerated(text []byte, placed map[string][]byte) error {
	name := r.unit.file()
	refusal := outcome.Refuse("a trial can change only literal generate blocks in "+name+" that replace no other file",
		"make the change, and run terragrunt plan yourself")
	saved, err := source.Read(name, source.MaxBytes)
	if err != nil {
		return err
	}
	before, restBefore, err := generateBlocks(name, saved)
	if err != nil {
		return err
	}
	after, restAfter, err := generateBlocks(name, text)
	if err != nil {
		return err
	}
	if !slices.Equal(restBefore, restAfter) {
		return refusal
	}
	unchanged := func(label string) bool {
		return before[label] != nil && after[label] != nil && bytes.Equal(before[label].Text, after[label].Text)
	}
	// A block also takes the place of an included one with its name.
	freed := map[string]bool{}
	for label, block := range r.unit.config.Generate {
		if (before[label] != nil || after[label] != nil) && !unchanged(label) && !block.Disable {
			path := absolute(r.dir, block.Path)
			if !slices.Contains(r.modules, filepath.Dir(path)) || block.IfExists == "skip" {
				return refusal
			}
			placed[path], freed[path] = nil, true
		}
	}
	for label, block := range after {
		if unchanged(label) {
			continue
		}
		values, literal := literalArguments(block)
		path := absolute(r.dir, values["path"])
		if !literal || !slices.Contains(r.modules, filepath.Dir(path)) {
			return refusal
		}
		if there, err := os.ReadFile(r.standIn.at(path)); err == nil && !freed[path] && values["if_exists"] != "overwrite" &&
			(values["if_exists"] != "overwrite_terragrunt" || !bytes.Contains(there, []byte("Generated by Terragrunt"))) {
			return refusal
		}
		placed[path] = []byte(values["contents"])
	}
	return nil
}

// generateBlocks returns a unit file's generate blocks by name, and the source of all else that it sets.
func generateBlocks(name string, text []byte) (blocks map[string]*generateBlock, rest []string, err error) {
	parsed, err := source.Parse(name, text)
	if err != nil {
		return nil, nil, err
	}
	body := parsed.(*hclsyntax.Body) // the name does not end in .json
	blocks = map[string]*generateBlock{}
	for _, block := range body.Blocks {
		if written := block.Range().SliceBytes(text); block.Type == "generate" && len(block.Labels) == 1 {
			blocks[block.Labels[0]] = &generateBlock{block.Body, written}
		} else {
			rest = append(rest, string(written))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		rest = append(rest, string(body.Attributes[name].Range().SliceBytes(text)))
	}
	return blocks, rest, nil
}

type generateBlock struct {
	Body *hclsyntax.Body
	Text []byte
}

// literalArguments returns a block's strings, if it needs no evaluation and is certainly not disabled.
func literalArguments(block *generateBlock) (values map[string]string, literal bool) {
	values = map[string]string{}
	for _, name := range []string{"path", "contents", "if_exists"} {
		attribute := block.Body.Attributes[name]
		if attribute == nil {
			return nil, false
		}
		value, diags := attribute.Expr.Value(nil)
		if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
			return nil, false
		}
		values[name] = value.AsString()
	}
	return values, block.Body.Attributes["disable"] == nil
}
