package config

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// ModuleCall is a module block together with its overrides.
type ModuleCall struct {
	Name, Source string
	Parts        []Declaration
}

// IsLocalSource reports whether a module's source is a directory beside its caller.
func IsLocalSource(address string) bool {
	address = strings.ReplaceAll(address, `\`, "/")
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// LocalPath returns the directory that a source names, or "" if there is none.
func (m *Module) LocalPath(address string) string {
	if !IsLocalSource(address) {
		return ""
	}
	path, _ := m.Project.FS.Resolve(filepath.Join(m.Path, filepath.FromSlash(address)))
	return path
}

// Calls returns the module's module blocks, and the first that cannot be read.
func (m *Module) Calls() ([]*ModuleCall, error) { return m.calls() }

func (m *Module) readCalls() ([]*ModuleCall, error) {
	declarations, firstErr := m.Find("module", "module")
	var calls []*ModuleCall
	for _, declaration := range declarations {
		_, err := declaration.Outline()
		if firstErr = cmp.Or(firstErr, err); err != nil || len(declaration.Labels) != 1 {
			continue
		}
		i := slices.IndexFunc(calls, func(c *ModuleCall) bool { return c.Name == declaration.Labels[0] })
		if i < 0 {
			i, calls = len(calls), append(calls, &ModuleCall{Name: declaration.Labels[0]})
		}
		calls[i].Parts = append(calls[i].Parts, declaration)
		calls[i].Source = cmp.Or(declaration.Literal("source"), calls[i].Source)
	}
	for _, call := range calls {
		// Newer versions allow variables and locals in a source, and init notes the result.
		if expr := Argument(call.Parts, "source"); expr != nil && call.Source == "" {
			record := m.Project.recordOf(m.Path, call.Name)
			call.Source = cmp.Or(record.Source, m.Project.Repository.TextOf(m, expr))
		}
	}
	return calls, firstErr
}

// Caller is a module block with a local source, and the module that holds it.
type Caller struct {
	Module *Module
	Call   *ModuleCall
}

// Callers returns the calls to the module. The first use reads its whole repository.
func (m *Module) Callers() []Caller { return m.Project.Repository.CallersOf(m) }

// CallersAreKnown is false where a quick run does not read the repository for them. The run then says so.
func (m *Module) CallersAreKnown() bool { return m.Project.Repository.KnowsCallersOf(m) }

// PassedProvider returns the caller's provider that the providers argument gives
// for a reference, or "".
func (c *ModuleCall) PassedProvider(reference string) string {
	if expr := Argument(c.Parts, "providers"); expr != nil {
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			if traversal, diags := hcl.AbsTraversalForExpr(pair.Key); !diags.HasErrors() && schema.PathOf(traversal).String() == reference {
				return ProviderReference(pair.Value)
			}
		}
	}
	return ""
}

// Units returns the Terragrunt units whose root module this is. Complete is false if
// the repository has units whose source is not known. The first use reads the whole repository.
func (m *Module) Units() (units []*Unit, complete bool) { return m.Project.Repository.UnitsOf(m) }

// LocalAddresses returns every local address that the module may call, and perhaps more. Few
// files need a parse for that, and the real calls are sorted out later.
func (m *Module) LocalAddresses() (addresses []string) {
	isPlain := true
	for _, file := range m.Files {
		found, plain := sourcesIn(file.Source())
		addresses = append(addresses, found...)
		if !plain || source.IsJSON(file.Name) {
			blocks, _ := file.Blocks("module") // the file's fault is reported where it is read
			isPlain = isPlain && !slices.ContainsFunc(blocks, func(b *source.Block) bool {
				_, plain := sourcesIn(b.Text)
				return b.Type == "module" && (!plain || source.IsJSON(file.Name))
			})
		}
	}
	if !isPlain {
		calls, _ := m.Calls()
		for _, call := range calls {
			if IsLocalSource(call.Source) {
				addresses = append(addresses, call.Source)
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// sourcesIn returns the local addresses in lines such as source = "./x". Plain is false if
// a source is written in any other way, as with an escape, a comment or a variable.
func sourcesIn(text []byte) (addresses []string, plain bool) {
	const word = "source"
	plain = true
	for at := source.Index(text, word); at >= 0; at = source.Index(text, word) {
		isWhole := at == 0 || bytes.IndexByte([]byte(" \t\n{/"), text[at-1]) >= 0
		if text = text[at+len(word):]; !isWhole {
			continue
		}
		value, assigned := bytes.CutPrefix(bytes.TrimLeft(text, " \t"), []byte("="))
		value, quoted := bytes.CutPrefix(bytes.TrimLeft(value, " \t"), []byte(`"`))
		end := bytes.IndexAny(value, "\"\\$%\n")
		switch {
		case !assigned:
			plain = plain && !bytes.HasPrefix(value, []byte("/*"))
		case !quoted || end < 0 || value[end] != '"' || bytes.HasPrefix(bytes.TrimLeft(value[end+1:], " \t"), []byte("=")):
			plain = false
		case value[0] == '.' && IsLocalSource(string(value[:end])):
			addresses = append(addresses, string(value[:end]))
		}
	}
	return addresses, plain
}
