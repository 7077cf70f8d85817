package terragrunt

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
)

const (
	stackFile = "terragrunt.stack.hcl"
	stackDir  = ".terragrunt-stack"
	// maxStackDepth ends the reading of a stack that holds itself.
	maxStackDepth = 8
)

// InStack reports whether a path lies among the copies that a stack generates, which its next run replaces.
func InStack(path string) bool { return passesThrough(path, stackDir) }

// IsCopy reports whether a stack generates the unit, so that an edit to its file would be lost or reach other units.
func (u *Unit) IsCopy() bool { return InStack(u.Path) || u.Stack != "" }

// stackUnits returns the units that a stack's file generates when it lies in dir. One whose files cannot be found
// has an unknown source.
func (r *Reader) stackUnits(file, dir string, outer *stackBlock, depth int) (units []*Unit) {
	name := r.View.Display(file)
	stack := &Unit{Dir: r.View.Display(dir), Path: dir, File: File{Name: name, Path: file}, view: r.View}
	body, err := r.View.Parse(name, file)
	if stack.Err = err; err != nil || depth == 0 {
		return []*Unit{stack}
	}
	own := (&config{path: file, dir: dir, body: body, origin: outer}).in(r.NewBuilder())
	for _, block := range slices.Concat(source.Nested(body, "unit", 1), source.Nested(body, "stack", 1)) {
		place, known := own.text(source.Argument(block.Body, "path"))
		if !known {
			place = block.Labels[0]
		}
		path := filepath.Join(dir, stackDir, place)
		beside, isLiteral := source.Literal(source.Argument(block.Body, "no_dot_terragrunt_stack"))
		if isLiteral && beside.RawEquals(cty.True) {
			path = filepath.Join(dir, place)
		}
		home := path // the generated copy serves where the original is remote
		if address, known := own.text(source.Argument(block.Body, "source")); known {
			if top, subdir := LocalParts(r.View.FS, filepath.Dir(file), address); top != "" {
				home = filepath.Join(top, subdir)
			}
		}
		origin := &stackBlock{file: file, dir: dir, values: source.Argument(block.Body, "values"), outer: outer}
		switch {
		case block.Type == "stack" && r.View.FS.Exists(filepath.Join(home, stackFile)):
			units = append(units, r.stackUnits(filepath.Join(home, stackFile), path, origin, depth-1)...)
		case IsUnit(r.View.FS, home):
			units = append(units, r.read(r.View.Display(path), path, r.View.Display(home), home, origin))
		default:
			units = append(units, &Unit{Dir: r.View.Display(path), Path: path, File: stack.File, view: r.View})
		}
	}
	return units
}

// stackBlock is a unit or stack block in a stack's file.
type stackBlock struct {
	// File is the path of that file, and dir is where it lies once it is generated.
	file, dir string
	values    hcl.Expression
	// outer is the block that generates the stack itself, or nil.
	outer *stackBlock
}
