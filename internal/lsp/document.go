package lsp

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/source"
)

// document is one version of a text. It never changes.
type document struct {
	// uri is spelled as the editor did. The directory in path has its links resolved, and target has all.
	uri, path, target string
	// version is nil for a file that is not open.
	version *int
	text    []byte
	// lines holds the offset at which each starts.
	lines []int
}

func newDocument(uri string, version *int, text []byte) *document {
	dir, name := filepath.Split(pathOf(uri))
	d := &document{uri: uri, path: filepath.Join(resolved(dir), name), version: version, text: text, lines: []int{0}}
	d.target = resolved(d.path)
	for at, c := range text {
		if c == '\n' {
			d.lines = append(d.lines, at+1)
		}
	}
	return d
}

// changed returns a later version.
func (d *document) changed(version int, changes []change) *document {
	for _, c := range changes {
		text := []byte(c.Text)
		if c.Range != nil {
			text = slices.Concat(d.text[:d.offset(c.Range.Start)], text, d.text[d.offset(c.Range.End):])
		}
		d = newDocument(d.uri, &version, text)
	}
	return d
}

// resolved leaves a path that does not exist as it is, for the check to report.
func resolved(path string) string {
	if target, err := files.Disk().Resolve(path); err == nil {
		return target
	}
	return path
}

func (d *document) isEditable() bool {
	return files.IsConfig(filepath.Base(d.path)) && !source.IsJSON(d.path) && len(d.text) <= source.MaxBytes
}

// hasLoneCR reports whether editors may disagree with the server about which line is which.
func (d *document) hasLoneCR() bool {
	return bytes.Count(d.text, []byte("\r")) > bytes.Count(d.text, []byte("\r\n"))
}

// line returns a line without its end, and where it starts. Past the last one, it is empty.
func (d *document) line(number int) (text []byte, start int) {
	if number >= len(d.lines) {
		return nil, len(d.text)
	}
	start = d.lines[max(number, 0)]
	text, _, _ = bytes.Cut(d.text[start:], []byte("\n"))
	return bytes.TrimSuffix(text, []byte("\r")), start
}

// offset takes a position past the end of its line for that end.
func (d *document) offset(at position) int {
	rest, offset := d.line(at.Line)
	for units := 0; units < at.Character && len(rest) > 0; {
		char, size := utf8.DecodeRune(rest)
		rest, offset, units = rest[size:], offset+size, units+utf16.RuneLen(char)
	}
	return offset
}

func (d *document) position(offset int) (at position) {
	offset = min(max(offset, 0), len(d.text))
	next, _ := slices.BinarySearch(d.lines, offset+1)
	at.Line = next - 1
	for _, char := range string(d.text[d.lines[at.Line]:offset]) {
		at.Character += utf16.RuneLen(char)
	}
	return at
}

func (d *document) span(start, end int) span { return span{d.position(start), d.position(end)} }

// pathOf returns "" for a URI that names no file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	path := parsed.Path
	if parsed.Host != "" && parsed.Host != "localhost" {
		path = "//" + parsed.Host + path
	} else if drive := strings.TrimPrefix(path, "/"); strings.HasSuffix(filepath.VolumeName(drive), ":") {
		path = drive
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

func uriOf(path string) string {
	path = filepath.ToSlash(path)
	if share, isShared := strings.CutPrefix(path, "//"); isShared {
		host, rest, _ := strings.Cut(share, "/")
		return (&url.URL{Scheme: "file", Host: host, Path: "/" + rest}).String()
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}
