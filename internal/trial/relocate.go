package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

const archiveType = "archive_file"

// wrapper is text to put around an expression. It adds no line, so errors keep their places.
type wrapper struct{ before, after string }

func (w wrapper) around(at hcl.Range) []rewrite.Edit {
	return []rewrite.Edit{
		{Start: at.Start.Byte, End: at.Start.Byte, Text: w.before},
		{Start: at.End.Byte, End: at.End.Byte, Text: w.after},
	}
}

// asPath wraps an expression in another, which calls its value p.
func asPath(format string, args ...any) wrapper {
	return wrapper{"[for p in [", "] : " + fmt.Sprintf(format, args...) + "][0]"}
}

func quotePath(path string) string { return source.Quote(filepath.ToSlash(path)) }

// relocate edits the stand-in's code so that it behaves as it does in the user's directory: abspath and path.module
// give the user's paths, and no archive is written through a link. The value of path.cwd is right already.
func (r *Root) relocate(s *standIn) error {
	edited := map[string][]byte{}
	for path, text := range r.readCode(s) {
		if !bytes.Contains(text, []byte("abspath")) && !bytes.Contains(text, []byte(archiveType)) &&
			(!r.hasAbsoluteModules || !bytes.Contains(text, []byte("path"))) {
			continue
		}
		text, err := r.withUserPaths(s, path, text)
		if err != nil {
			return err
		}
		if edited[path], err = r.withSafeArchives(s, path, text); err != nil {
			return err
		}
	}
	// A link is replaced by its file, since modules that share one may each need it otherwise.
	for path, text := range edited {
		if err := s.put(path, text); err != nil {
			return err
		}
	}
	return nil
}

var jsonString = parallel.Regexp(`"(?:[^"\\]|\\.)*"`)

func (r *Root) withUserPaths(s *standIn, name string, text []byte) ([]byte, error) {
	if source.IsJSON(name) {
		return jsonString().ReplaceAllFunc(text, func(quoted []byte) []byte {
			return editTemplate(quoted, func(parsed hclsyntax.Expression, template []byte) []byte {
				template, _ = rewrite.Apply(template, r.pathEdits(s, parsed)...) // Insertions cannot overlap.
				return template
			})
		}), nil
	}
	body, err := source.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return rewrite.Apply(text, r.pathEdits(s, body.(*hclsyntax.Body))...)
}

// editTemplate edits the template in a JSON string. The plan reports one that does not parse.
func editTemplate(quoted []byte, edit func(parsed hclsyntax.Expression, template []byte) []byte) []byte {
	var template string
	if json.Unmarshal(quoted, &template) != nil {
		return quoted
	}
	parsed, diags := hclsyntax.ParseTemplate([]byte(template), "", hcl.InitialPos)
	if diags.HasErrors() {
		return quoted
	}
	quoted, _ = json.Marshal(string(edit(parsed, []byte(template)))) // A string always encodes.
	return quoted
}

func (r *Root) pathEdits(s *standIn, code hclsyntax.Node) (edits []rewrite.Edit) {
	fromUserDir := `(length(regexall("^([A-Za-z]:)?[/\\\\]", p)) > 0 ? p : format("%%s/%%s", %s, p))`
	_ = hclsyntax.VisitAll(code, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if strings.TrimPrefix(node.Name, "core::") == "abspath" && len(node.Args) == 1 {
				// All that the brackets hold becomes a list, which allows for a trailing comma.
				at := hcl.Range{Start: node.OpenParenRange.End, End: node.CloseParenRange.Start}
				edits = append(edits, asPath(fromUserDir, quotePath(r.cli.dir)).around(at)...)
			}
		case *hclsyntax.ScopeTraversalExpr:
			step, _ := node.Traversal[len(node.Traversal)-1].(hcl.TraverseAttr)
			if r.hasAbsoluteModules && node.Traversal.RootName() == "path" && step.Name == "module" {
				top := rootOf(r.dir)
				strip := ", " + quotePath(s.at(top)) + ", " + quotePath(filepath.VolumeName(top)) + ")"
				edits = append(edits, wrapper{"replace(", strip}.around(node.Range())...)
			}
		}
		return nil
	})
	return edits
}

// archivesIn returns a file's archive_file blocks. The plan reports one that is malformed.
func archivesIn(name string, text []byte) (hcl.Blocks, error) {
	if !bytes.Contains(text, []byte(archiveType)) {
		return nil, nil
	}
	body, err := source.Parse(name, text)
	if err != nil {
		return nil, err
	}
	blocks := slices.Concat(source.Nested(body, "data", 2), source.Nested(body, "resource", 2))
	for _, check := range source.Nested(body, "check", 1) {
		blocks = append(blocks, source.Nested(check.Body, "data", 2)...)
	}
	return slices.DeleteFunc(blocks, func(block *hcl.Block) bool { return block.Labels[0] != archiveType }), nil
}

// withSafeArchives guards each archive's output_path. One that can be told from the source is made safe to write.
func (r *Root) withSafeArchives(s *standIn, name string, text []byte) ([]byte, error) {
	archives, err := archivesIn(name, text)
	if err != nil {
		return nil, err
	}
	var edits []rewrite.Edit
	for _, block := range archives {
		output := source.Argument(block.Body, "output_path")
		if output == nil {
			continue
		}
		if path, known := r.relativePath(output, filepath.Dir(name)); known {
			r.outputs.Store(path, true)
		}
		guard, err := r.outputGuard(s)
		switch at := output.Range(); {
		case err != nil:
			return nil, err
		case block.Type == "resource": // It writes where its state says.
		case source.IsJSON(name):
			guarded := editTemplate(at.SliceBytes(text), func(_ hclsyntax.Expression, template []byte) []byte {
				return fmt.Appendf(nil, "${%schomp(<<END\n%s\nEND\n)%s}", guard.before, template, guard.after)
			})
			edits = append(edits, rewrite.Edit{Start: at.Start.Byte, End: at.End.Byte, Text: string(guarded)})
		default:
			edits = append(edits, guard.around(at)...)
		}
	}
	return rewrite.Apply(text, edits...)
}

// relativePath returns the user's path for an expression in a module, if it needs only path.module and path.root.
func (r *Root) relativePath(expr hcl.Expression, module string) (path string, known bool) {
	module, _ = filepath.Rel(r.dir, module)
	paths := cty.ObjectVal(map[string]cty.Value{"root": cty.StringVal("."), "module": cty.StringVal(module)})
	value, diags := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"path": paths}})
	if diags.HasErrors() || value.Type() != cty.String || value.IsNull() || filepath.IsAbs(value.AsString()) {
		return "", false
	}
	return filepath.Join(r.dir, value.AsString()), true
}

// diverted is where archives go that must not be written at their own paths.
func (s *standIn) diverted() string { return filepath.Join(filepath.Dir(s.top), "diverted") }

// outputGuard diverts an output unless the stand-in owns its place: one that is known, or one below a module and not
// in a tool's directory. It does nothing outside the stand-in, as when a saved plan is applied.
func (r *Root) outputGuard(s *standIn) (guard wrapper, err error) {
	pattern := func(path string) string { return regexp.QuoteMeta(filepath.ToSlash(s.at(path))) }
	var owned []string
	for _, module := range r.modules {
		owned = append(owned, pattern(module)+`(/[^./][^/]*)+`)
	}
	for path := range r.outputs.Range {
		resolved, failed := s.own(path.(string))
		// What could not be copied is still a link.
		if _, linked := os.Readlink(s.at(resolved)); failed == nil && linked != nil {
			owned = append(owned, pattern(path.(string)))
		}
		err = errors.Join(err, failed)
	}
	return asPath(`(abspath(".") != %s || can(regex(%s, replace(abspath(p), "node_modules", ".")))`+
		` ? p : format("%%s/%%s", %s, replace(abspath(p), ":", "")))`,
		quotePath(s.at(r.dir)), source.Quote("^("+strings.Join(owned, "|")+")$"), quotePath(s.diverted())), err
}
