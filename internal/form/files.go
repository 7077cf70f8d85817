package form

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
)

// A larger file counts as unknown, and so does a larger template.
const (
	maxFileBytes     = 4 << 20
	maxTemplateBytes = 64 << 10
	maxTemplateDepth = 5000
)

// Files is what the builders of one revision share. It is safe for concurrent use.
type Files struct {
	View files.View
	// Revision tells this revision from the one that it is compared with.
	Revision string
	// IsEdited reports whether a file that matches a glob differs between the two. It may be nil. In a glob, only
	// a star is special, and it matches any text. One that ends in a single star takes in no code.
	IsEdited func(glob string) bool

	bodies    parallel.Memo[string, hcl.Body]       // by path
	texts     parallel.Memo[string, fileText]       // by path
	templates parallel.Memo[string, hcl.Expression] // by the name of their file
}

// NewBuilder returns a builder that has done no work yet.
func (f *Files) NewBuilder() *Builder {
	return &Builder{files: f, contents: map[string]*Form{}, documents: map[document]*Form{}}
}

func (f *Files) isEdited(glob string) bool { return f.IsEdited != nil && f.IsEdited(glob) }

// HasMetEdit reports whether any file that the builder has looked at differs between the revisions.
func (b *Builder) HasMetEdit() bool { return slices.ContainsFunc(b.looked, b.files.isEdited) }

// HasMetUnnamed reports whether a value depends on a file of whose path nothing is known.
func (b *Builder) HasMetUnnamed() bool { return b.hasMetUnnamed }

// MayHaveRead reports whether any value that the builder has made may depend on the file at a path.
func (b *Builder) MayHaveRead(path string) bool {
	return slices.ContainsFunc(b.looked, func(glob string) bool { return Matches(glob, path) })
}

// Matches takes a star in the glob for any text.
func Matches(glob, path string) bool {
	parts := strings.Split(glob, "*")
	if len(parts) == 1 {
		return glob == path
	}
	rest, ok := strings.CutPrefix(path, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// look notes that a value depends on the files that match a glob.
func (b *Builder) look(glob string) { b.looked = append(b.looked, glob) }

// Version stands for files that cannot be read. It differs between the revisions if any that matches a glob does.
func (b *Builder) Version(glob string) *Form {
	if b.look(glob); !b.files.isEdited(glob) {
		return b.Unknown("file")
	}
	found := b.Unknown("file at " + b.files.Revision)
	if strings.Contains(glob, "*") {
		return found
	}
	return found.placed(hcl.Range{Filename: b.files.View.Display(glob)})
}

// Exists reports whether there is a file at a path.
func (b *Builder) Exists(path string) bool {
	b.look(path)
	return b.files.View.FS.Exists(path)
}

// Body parses the HCL or JSON file at a path, or returns nil.
func (b *Builder) Body(path string) hcl.Body {
	b.look(path)
	body, _ := b.files.bodies.Get(path, func() (hcl.Body, error) {
		return b.files.View.Parse(b.files.View.Display(path), path)
	})
	return body
}

// VarFile returns the values in a variable file, as an object.
func (b *Builder) VarFile(path string) *Form {
	if b.VarFiles = append(b.VarFiles, path); slices.Contains(b.Omitted, path) {
		return b.Object(nil)
	}
	body := b.Body(path)
	if body == nil {
		if b.files.View.FS.Exists(path) {
			b.Unreadable = b.files.View.Display(path)
		}
		return b.Version(path)
	}
	attributes, _ := body.JustAttributes()
	return b.Object(mapValues(attributes, func(set *hcl.Attribute) *Form { return Scope{Builder: b}.Expr(set.Expr) }))
}

// pattern returns a string's text, with a star for each unknown part.
func (f *Form) pattern() string {
	switch f.kind {
	case primitive:
		return f.label
	case template:
		return strings.Join(lists.Map(f.elements, (*Form).pattern), "")
	}
	return "*"
}

// Glob returns the absolute path that a value names, with a star for each unknown part, or "" if none is known.
func (s Scope) Glob(name *Form) string {
	glob := name.pattern()
	if strings.Trim(glob, "*/") == "" || len(s.Dirs) == 0 {
		return ""
	}
	if glob[0] == '*' {
		return glob
	}
	for _, dir := range s.Dirs[:len(s.Dirs)-1] {
		if s.Exists(files.From(dir, glob)) {
			return files.From(dir, glob)
		}
	}
	return files.From(s.Dirs[len(s.Dirs)-1], glob)
}

// Contents returns the text of the file that a value names. It reads nothing outside the repository.
func (s Scope) Contents(name *Form) *Form {
	if name.kind == choice {
		return s.inEach(name, s.Contents)
	}
	path := s.Glob(name)
	if name.kind != primitive || path == "" {
		if s.hasUnlistedEdit && (path == "" || strings.HasSuffix(path, "*")) { // the name may be one of those
			path += "**"
		}
		s.hasMetUnnamed = s.hasMetUnnamed || path == "" && !name.isKnown
		return s.Unknown("contents", name, s.Version(path))
	}
	if s.contents[path] == nil {
		s.contents[path] = s.read(path)
	}
	if s.contents[path].kind == unknown {
		return s.Unknown("contents", name, s.contents[path])
	}
	return s.contents[path]
}

// Tree stands for the file that a value names, or for all that lies in that directory. It may hold a pattern.
func (s Scope) Tree(name *Form) *Form {
	if name.kind == choice {
		return s.inEach(name, s.Tree)
	}
	glob := wildcard().ReplaceAllString(s.Glob(name), "*")
	if glob == "" {
		s.hasMetUnnamed = s.hasMetUnnamed || !name.isKnown
		return nothing
	}
	return s.List(s.Version(glob), s.Version(filepath.Join(glob, "**")))
}

// wildcard matches what a pattern may have besides a star.
var wildcard = parallel.Regexp(`\?|\[.*?\]|\{.*\}`)

// fileText is a file's text, and its name once links are followed. The name is "" if it cannot be read.
type fileText struct{ name, text string }

func (f *Files) readText(path string) fileText {
	resolved, err := f.View.FS.Resolve(path)
	if err != nil || files.RepositoryOf(filepath.Dir(resolved)) == "" {
		return fileText{}
	}
	text, err := f.View.FS.ReadFile(resolved, maxFileBytes)
	if err != nil {
		return fileText{}
	}
	return fileText{f.View.Display(resolved), string(text)}
}

func (b *Builder) read(path string) *Form {
	file := b.files.texts.Value(path, func() fileText { return b.files.readText(path) })
	if b.look(path); file.name == "" {
		return b.Version(path)
	}
	found := b.String(file.text).placed(span(file.name, 0, len(file.text)))
	found.isFile, found.label = true, file.text // the places in it count the file's own line ends
	return found
}

// span returns a range that has no lines and columns.
func span(name string, start, end int) hcl.Range {
	return hcl.Range{Filename: name, Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: end}}
}

// LineStarts returns where each line of a text starts, and then its length. It gives lines to a range of bytes.
func LineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// onFiles holds the functions that read files and documents. It returns nil for any other call.
func (s Scope) onFiles(name string, args []*Form) *Form {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "file":
		return s.Contents(first)
	case "filebase64":
		return s.Encode("base64encode", s.Contents(first))
	case "filemd5", "filesha1", "filesha256", "filesha512", "filebase64sha256", "filebase64sha512":
		return s.Encode(strings.TrimPrefix(name, "file"), s.Contents(first))
	case "fileexists":
		if first.kind == primitive && s.Exists(s.Glob(first)) {
			return s.bool(true)
		}
		return s.Unknown(name, first, s.Version(s.Glob(first))) // a pipeline may write it
	case "pathexpand":
		if first.kind == choice {
			return s.inEach(first, func(member *Form) *Form { return s.callOn(name, []*Form{member}) })
		}
		if first.kind == null {
			return failed
		}
		if start := first.Start(); start != "" && start[0] != '~' {
			return first
		}
	case "abspath":
		if path := s.Glob(first); first.kind == primitive && path != "" {
			return s.String(filepath.ToSlash(path))
		}
	case "fileset":
		return s.fileset(first, last)
	case "templatefile":
		return s.render(s.Contents(first), last)
	case "jsondecode", "yamldecode":
		return s.decode(name, first)
	}
	return nil
}

func (s Scope) fileset(dir, pattern *Form) *Form {
	if dir.kind == null {
		return failed
	}
	if names := s.list(dir, pattern); names != nil {
		return s.toSet(s.List(names...))
	}
	top, extension := s.Glob(dir), path.Ext(wildcard().ReplaceAllString(pattern.pattern(), "*"))
	below := top + string(filepath.Separator) + "*" + extension
	if pattern.kind == primitive && top != "" {
		start, _ := doublestar.SplitPattern(pattern.label)
		below = filepath.Join(top, start, "**"+extension)
	}
	s.hasUnlistedEdit = s.hasUnlistedEdit || s.files.isEdited(below)
	// An edit to a file leaves its name as it is.
	return s.Collection("fileset", func() *Form { return s.Unknown("file name") }, dir, pattern, s.Version(below))
}

// A fileset that matches more files, or has more to search, counts as unknown.
const (
	maxMatches  = 200
	maxSearched = 5000
)

// list returns the files below a directory that match a pattern. It returns nil if those are not known, and also if
// there is none, since a pipeline may write them.
func (s Scope) list(dir, pattern *Form) (names []*Form) {
	top := s.Glob(dir)
	if dir.kind != primitive || pattern.kind != primitive || top == "" || files.RepositoryOf(top) == "" {
		return nil
	}
	glob := path.Clean(pattern.label)
	start, _ := doublestar.SplitPattern(glob)
	s.look(filepath.Join(top, start, "*"))
	disk, searched := s.files.View.FS, 0
	for dirs := []string{start}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := disk.ReadDir(filepath.Join(top, dirs[0])) // a directory that cannot be read has no files
		if searched += len(entries); searched > maxSearched || len(names) > maxMatches || !s.Spend(len(entries)) {
			return nil
		}
		for _, entry := range entries {
			switch name := path.Join(dirs[0], entry.Name()); {
			case !entry.IsDir() && (entry.Type().IsRegular() || !disk.IsDir(filepath.Join(top, name))):
				if doublestar.MatchUnvalidated(glob, name) {
					names = append(names, s.String(name))
				}
			case strings.Contains(glob, "**") || strings.Count(name, "/") < strings.Count(glob, "/"):
				dirs = append(dirs, name)
			}
		}
	}
	if len(names) > maxMatches {
		return nil
	}
	return names
}

func (s Scope) render(text, variables *Form) *Form {
	if text.kind == choice {
		return s.inEach(text, func(member *Form) *Form { return s.render(member, variables) })
	}
	var parsed hcl.Expression
	if name := text.at.Filename; text.isFile {
		parsed = s.files.templates.Value(name, func() hcl.Expression { return parseTemplate(text.label, name) })
	}
	if parsed == nil {
		return s.Unknown("template", text, variables)
	}
	s.bound, s.Name = nil, func(name string) *Form { return s.Attr(variables, name) }
	return s.Expr(parsed)
}

// parseTemplate returns nil for a template that is wrong, or large enough to trouble the parser.
func parseTemplate(text, name string) hcl.Expression {
	depth := strings.Count(text, "(") + strings.Count(text, "[") + strings.Count(text, "{")
	if len(text) > maxTemplateBytes || depth > maxTemplateDepth {
		return nil
	}
	if parsed, diags := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos); !diags.HasErrors() {
		return parsed
	}
	return nil
}
