package env

import (
	"bytes"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// SourceOf returns the address that one of the module's calls names, or "" if only a caller or a flag can tell.
func (m *Module) SourceOf(call *config.ModuleCall) string {
	if call.Source != "" {
		return call.Source
	}
	text, _ := evaluate.Text(m.Alone().Value(config.Argument(call.Parts, "source")))
	return text
}

// LocalAddresses returns every local address that the module may call, and perhaps more. Few files need a parse
// for that, and the real calls are sorted out later.
func (m *Module) LocalAddresses() []string {
	return m.Repository.addresses.Value(m.Path, m.readAddresses)
}

// fileRead matches the end of the name of a function or a data source that may read files, from the word file.
var fileRead = parallel.Regexp(`^file(?:\w*\s*\(|")`)

func (m *Module) mayReadFiles() bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool {
		text := f.Source()
		for at := source.Index(text, "file"); at >= 0; at = source.Index(text, "file") {
			if fileRead().Match(text[at:]) {
				return true
			}
			text = text[at+1:]
		}
		return false
	})
}

// Mentions reports whether any of the module's files holds a text.
func (m *Module) Mentions(text string) bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool { return source.Index(f.Source(), text) >= 0 })
}

func (m *Module) readAddresses() (addresses []string) {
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
			if address := m.SourceOf(call); config.IsLocalSource(address) {
				addresses = append(addresses, address)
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
		case !quoted || end < 0 || value[end] != '"' ||
			bytes.HasPrefix(bytes.TrimLeft(value[end+1:], " \t"), []byte("=")):
			plain = false
		case value[0] == '.' && config.IsLocalSource(string(value[:end])):
			addresses = append(addresses, string(value[:end]))
		}
	}
	return addresses, plain
}
