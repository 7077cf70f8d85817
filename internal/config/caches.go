package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Cache is a directory that a tool fills with copies, where an edit would be lost.
type Cache int

// The caches.
const (
	NoCache Cache = iota
	InitCache
	TerragruntCache
)

// CacheAround says which cache a path lies in.
func (p *Project) CacheAround(path string) Cache {
	if terragrunt.InCache(path) {
		return TerragruntCache
	}
	names := strings.Split(path, string(filepath.Separator))
	for i, name := range names {
		// TF_DATA_DIR can give the directory any name, and need not be set now.
		if name == ".terraform" ||
			name == "modules" && p.HoldsManifest(strings.Join(names[:i+1], string(filepath.Separator))) {
			return InitCache
		}
	}
	return NoCache
}

// HoldsManifest reports whether a directory is the one that init installs modules in.
func (p *Project) HoldsManifest(dir string) bool {
	records, _ := p.readManifest(dir, dir)
	return len(records) > 0
}

// Explain says why a cache is left alone, and what to name instead.
func (c Cache) Explain() outcome.Remark {
	if c == TerragruntCache {
		return outcome.Remark{Text: "Terragrunt replaces everything under " + terragrunt.CacheName,
			Advice: "name the unit's directory, which holds " + terragrunt.UnitFile}
	}
	return outcome.Remark{Text: "init owns everything under .terraform, or wherever TF_DATA_DIR points",
		Advice: "to reach an installed module, name the root module and pass --modules"}
}

// manifestRecord is what init wrote down about one module call.
type manifestRecord struct{ Key, Source, Dir string }

// readManifest takes the directory of installed modules, and how messages call it.
func (p *Project) readManifest(name, dir string) ([]manifestRecord, error) {
	name, path := filepath.Join(name, "modules.json"), filepath.Join(dir, "modules.json")
	if !p.FS.Exists(path) {
		return nil, nil
	}
	text, err := p.Read(name, path, source.MaxBytes)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []manifestRecord }
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, &source.Error{File: name, Text: fmt.Sprintf("not a module manifest (%s); run terraform init", err)}
	}
	return slices.DeleteFunc(manifest.Modules, func(r manifestRecord) bool { return r.Key == "" || r.Dir == "" }), nil
}

// recordOf returns what init made of a call below a root module, if it has run.
func (p *Project) recordOf(root, key string) manifestRecord {
	records, _ := p.readManifest(root, modulesDir(root))
	if i := slices.IndexFunc(records, func(r manifestRecord) bool { return r.Key == key }); i >= 0 {
		return records[i]
	}
	return manifestRecord{}
}
