package schema

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfignore/tfignore/internal/safefile"
	"github.com/tfignore/tfignore/internal/versions"
)

//go:embed snapshots/*.zip
var snapshots embed.FS

// cacheFormat is the cache's subdirectory. A new format gets a new one.
const cacheFormat = "schemas-v1"

// Provider is the schema of one version of a provider. It is safe for
// concurrent use.
type Provider struct {
	// Source is the address, such as hashicorp/aws.
	Source string
	// Version is empty if the schema came from ReadJSON.
	Version string
	// Origin is "embedded", "cache" or "--schema".
	Origin string

	types   typeStore
	version *version.Version
	file    string
}

type typeStore interface {
	names() ([]string, error)
	node(name string) (*Node, error)
}

func (p *Provider) String() string { return strings.TrimSpace(p.Source + " " + p.Version) }

// Resource returns the schema of a resource type, or nil if there is no such type.
func (p *Provider) Resource(name string) (*Node, error) {
	node, err := p.types.node(name)
	return node, p.damaged(err)
}

// Types lists the provider's resource types in order.
func (p *Provider) Types() ([]string, error) {
	names, err := p.types.names()
	return names, p.damaged(err)
}

func (p *Provider) damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the cached schema %s is damaged (%w); delete it, or run tfignore schema pull again", p.file, err)
}

// NormalizeSource returns a provider address in lower case and without the host
// of either public registry.
func NormalizeSource(address string) string {
	address = strings.ToLower(address)
	address = strings.TrimPrefix(strings.TrimPrefix(address, "registry.terraform.io/"), "registry.opentofu.org/")
	if !strings.Contains(address, "/") {
		return "hashicorp/" + address
	}
	return address
}

// Catalog is every schema at hand.
type Catalog struct {
	providers []*Provider // in order of preference
}

// NewCatalog holds the given schemas, then those in cacheDir unless that is
// empty, then the embedded ones.
func NewCatalog(cacheDir string, given ...*Provider) *Catalog {
	catalog := &Catalog{providers: slices.Clone(given)}
	if cacheDir != "" {
		dir := filepath.Join(cacheDir, cacheFormat)
		catalog.addArchives(os.DirFS(dir), dir, "cache")
	}
	embedded, _ := fs.Sub(snapshots, "snapshots") // fails only for a malformed name
	catalog.addArchives(embedded, "", "embedded")
	return catalog
}

func (c *Catalog) addArchives(files fs.FS, dir, origin string) {
	names, _ := fs.Glob(files, "*@*.zip") // a missing cache is an empty one
	var found []*Provider
	for _, name := range names {
		escaped, number, _ := strings.Cut(strings.TrimSuffix(name, ".zip"), "@")
		address, _ := url.PathUnescape(strings.ReplaceAll(escaped, "+", "/"))
		if parsed, err := version.NewVersion(number); err == nil {
			found = append(found, &Provider{Source: address, Version: number, Origin: origin,
				types: newArchivedTypes(files, name), version: parsed, file: filepath.Join(dir, name)})
		}
	}
	slices.SortFunc(found, func(a, b *Provider) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), b.version.Compare(a.version))
	})
	c.providers = append(c.providers, found...)
}

// Providers lists the schemas in order of preference.
func (c *Catalog) Providers() []*Provider { return slices.Clone(c.providers) }

// Store puts a provider's schema in cacheDir under the given version.
func Store(cacheDir string, provider *Provider, providerVersion string) error {
	if _, err := version.NewVersion(providerVersion); err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := writeArchive(&archive, provider.types); err != nil {
		return err
	}
	dir := filepath.Join(cacheDir, cacheFormat)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	name := strings.ReplaceAll(url.QueryEscape(provider.Source), "%2F", "+") + "@" + providerVersion + ".zip"
	return safefile.Put(filepath.Join(dir, name), archive.Bytes())
}

// Fit is how close a schema is to the version that is in use.
type Fit uint8

// The fits.
const (
	OtherMajor Fit = iota
	SameMajor
	Exact
)

// Match is a schema that may describe the provider in use.
type Match struct {
	*Provider
	Fit Fit
}

// Find returns the best schema for each major version that a constraint such as
// "~> 5.0" or "6.46.0" admits, newest first. If it admits none at hand, Find
// returns the nearest one. A provider that has moved or was forked, such as
// hashicorp/oci, gets the schema of its relative, and never as an exact fit.
func (c *Catalog) Find(address, constraint string) []Match {
	address = NormalizeSource(address)
	allowed := versions.Parse(constraint)
	var matches []Match
	var nearest *Provider
	for _, provider := range c.providers {
		if provider.Source != address {
			continue
		}
		if provider.version == nil || allowed.Pins(provider.version) {
			return []Match{{provider, Exact}}
		}
		major := provider.major()
		if nearest == nil || allowed.Distance(major) < allowed.Distance(nearest.major()) {
			nearest = provider
		}
		switch rival := slices.IndexFunc(matches, func(m Match) bool { return m.major() == major }); {
		case allowed.Distance(major) > 0:
		case rival < 0:
			matches = append(matches, Match{provider, SameMajor})
		case allowed.Admits(provider.version) && !allowed.Admits(matches[rival].version):
			matches[rival].Provider = provider
		}
	}
	switch other, ok := relatives[address]; {
	case nearest == nil && ok:
		return atBest(c.Find(other.source, constraint), other.best)
	case nearest == nil:
		return nil
	case matches == nil:
		return []Match{{nearest, OtherMajor}}
	}
	slices.SortFunc(matches, func(a, b Match) int { return b.major() - a.major() })
	if newer := newerMajors[address]; matches[0].major() < newer && allowed.Distance(newer) == 0 {
		return atBest(matches, OtherMajor)
	}
	return matches
}

func (p *Provider) major() int { return p.version.Segments()[0] }
