package mend

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// ErrCount is for an entry such as "tags.%", by which Terraform 0.11 ignored how
// many elements there are, and none of their values.
var ErrCount = errors.New("the entry names a count")

// errUnclear is for an entry that cannot be read as any path.
var errUnclear = errors.New("the entry's intent is not plain")

// mapAndKey matches a guess at the spelling of a key, such as {"tags": "Owner"}.
var mapAndKey = parallel.Regexp(`^\{\s*"?(\w+)"?\s*[:=]\s*("[^"\\]*")\s*\}$`)

// Intent returns the text of a wrong entry without what people put around a path.
func Intent(r *config.Resource, entry rewrite.Entry) string {
	if entry.Invalid == "" && !entry.Legacy {
		entry.Text = entry.Path.String()
	}
	text := mapAndKey().ReplaceAllString(strings.TrimSpace(entry.Text), "$1[$2]")
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	for _, wrapper := range [][2]string{{`"`, `"`}, {"(", ")"}, {"${", "}"}} {
		if strings.HasPrefix(text, wrapper[0]) && strings.HasSuffix(text[len(wrapper[0]):], wrapper[1]) {
			text = strings.TrimSpace(text[len(wrapper[0]) : len(text)-len(wrapper[1])])
		}
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "self."), r.Local().String()+".")
	return strings.NewReplacer(`["${"`, `["`, `"}"]`, `"]`).Replace(text)
}

// Respell returns the paths that a wrong entry of a loaded resource plainly means.
// They never cover more than it names.
func Respell(keys provider.Keys, r *config.Resource, entry rewrite.Entry) ([]schema.Path, error) {
	text := Intent(r, entry)
	if strings.HasSuffix(text, ".%") || strings.HasSuffix(text, ".#") {
		return nil, ErrCount
	}
	if _, err := r.Candidates(); err != nil && entry.Invalid == "" {
		if _, meant := schema.CheckWritten(entry.Path, r.Bodies()...); meant != nil {
			return []schema.Path{meant}, nil
		}
	}
	if path, ok := readDottedKey(keys, r, text); ok {
		return keys.Resolve(r, path.Pattern())
	}
	paths, err := resolveText(keys, r, text)
	// A key may hold the rest of the path, as in site_config["stack.0.image"].
	if key, ok := entry.Path.FinalKey(); ok && err != nil && entry.Invalid == "" && strings.Contains(key, ".") {
		if inside, innerErr := Respell(keys, r,
			rewrite.Entry{Text: entry.Path[:len(entry.Path)-1].String() + "." + key, Legacy: true}); innerErr == nil {
			return inside, nil
		}
	}
	return paths, err
}

func resolveText(keys provider.Keys, r *config.Resource, text string) ([]schema.Path, error) {
	pattern, err := schema.ParsePattern(text)
	if err != nil || len(pattern.Names()) == 0 {
		return nil, errUnclear
	}
	return keys.Resolve(r, pattern)
}

// readDottedKey takes all that follows a map's name for one key, as Terraform 0.11
// did in "tags.kubernetes.io/cluster".
func readDottedKey(keys provider.Keys, r *config.Resource, text string) (schema.Path, bool) {
	for i := range len(text) {
		key := text[i+1:]
		if text[i] != '.' || key == "" || strings.ContainsAny(key, `[]"\%#*$()?`) {
			continue
		}
		if paths, _ := resolveText(keys, r, text[:i]); len(paths) == 1 {
			if node := r.Judge(paths[0]).Node; node != nil && node.Kind == schema.Map &&
				node.Elem.Kind == schema.Primitive {
				// Written bare, such a key is a division, which terraform fmt spaces out.
				return paths[0].Key(strings.ReplaceAll(key, " / ", "/")), true
			}
		}
	}
	return nil, false
}
