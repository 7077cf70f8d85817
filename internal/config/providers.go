package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/versions"
	"github.com/tfignore/tfignore/schema"
)

type requirement struct {
	source, constraint string
	// otherSource is set if OpenTofu reads another source than Terraform.
	otherSource string
}

// readRequirements maps each local provider name to what the module asks of it.
func (m *Module) readRequirements() (map[string]requirement, error) {
	forTerraform, forOpenTofu := map[string]requirement{}, map[string]requirement{}
	settings, err := m.Find("terraform", "required_providers")
	if err != nil {
		return nil, err
	}
	for _, block := range settings {
		body, err := block.Outline()
		if err != nil {
			return nil, err
		}
		for _, required := range source.Nested(body, "required_providers", 0) {
			attributes, _ := required.Body.JustAttributes()
			for name, attribute := range attributes {
				// Most modules of a repository repeat the same few texts, and the parser is slow.
				asked := m.Project.requirements.Value(string(attribute.Range.SliceBytes(block.File.Source())),
					func() requirement { return readRequirement(attribute.Expr) })
				if block.File.readers&byTerraform != 0 {
					forTerraform[name] = asked
				}
				if block.File.readers&byOpenTofu != 0 {
					forOpenTofu[name] = asked
				}
			}
		}
	}
	for name, asked := range forOpenTofu {
		if twin, ok := forTerraform[name]; ok {
			asked = twin.or(asked, name)
		}
		forTerraform[name] = asked
	}
	return forTerraform, nil
}

// or returns a requirement that admits whatever either does.
func (r requirement) or(other requirement, localName string) requirement {
	if r.constraint != other.constraint {
		r.constraint += versions.Either + other.constraint
	}
	if address := schema.NormalizeSource(cmp.Or(other.source, localName)); address != schema.NormalizeSource(
		cmp.Or(r.source, localName)) {
		r.otherSource = address
	}
	return r
}

func readRequirement(expr hcl.Expression) requirement {
	if constraint, ok := source.String(expr); ok {
		return requirement{constraint: constraint}
	}
	text := func(key string) string {
		value, _ := source.Item(expr, key)
		text, _ := source.String(value)
		return text
	}
	return requirement{source: text("source"), constraint: text("version")}
}

// ProviderSource returns the address, such as hashicorp/aws, that a local
// provider name stands for in the module.
func (m *Module) ProviderSource(localName string) (string, error) {
	requirements, err := m.requirements()
	if asked := requirements[localName]; asked.otherSource != "" {
		return "", outcome.Refuse(
			fmt.Sprintf("the provider %s is %s to Terraform and %s to OpenTofu, so no one schema describes it",
				localName, cmp.Or(asked.source, localName), asked.otherSource),
			"give it the same source in the .tf and .tofu files")
	}
	if address := requirements[localName].source; address != "" || localName != "terraform" {
		return schema.NormalizeSource(cmp.Or(address, localName)), err
	}
	return "terraform.io/builtin/terraform", err
}

// providerVersion returns the locked version or, without one, the constraint.
func (m *Module) providerVersion(localName, address string) (string, error) {
	requirements, _ := m.requirements() // ProviderSource has reported any error
	constraint := requirements[localName].constraint
	if constraint == "" {
		constraint = m.legacyConstraint(localName)
	}
	locked, err := m.Project.lockFor(m.root)
	// A lock file further up may belong to a root module that does not call this one.
	if v, parseErr := version.NewVersion(locked[address]); parseErr == nil && versions.Parse(constraint).Admits(v) {
		return locked[address], err
	}
	return constraint, err
}

// legacyConstraint reads the version argument of provider blocks.
func (m *Module) legacyConstraint(localName string) string {
	constraint, _ := m.legacyConstraints.Get(localName, func() (string, error) {
		var constraints []string
		blocks, _ := m.Find("provider", "version")
		for _, block := range blocks {
			if len(block.Labels) == 1 && block.Labels[0] == localName {
				constraints = append(constraints, block.Literal("version"))
			}
		}
		return strings.Trim(strings.Join(constraints, ","), ","), nil
	})
	return constraint
}

// lockFor maps provider addresses to their versions in the nearest lock file.
func (p *Project) lockFor(dir string) (map[string]string, error) {
	return p.locks.Get(dir, func() (map[string]string, error) {
		path := filepath.Join(dir, files.LockName)
		if !p.FS.Exists(path) || p.isDangling(path) {
			if filepath.Dir(dir) == dir {
				return nil, nil
			}
			return p.lockFor(filepath.Dir(dir))
		}
		body, err := p.Parse(p.Display(path), path)
		if err != nil {
			return nil, err
		}
		return LockedVersions(body), nil
	})
}

// LockedVersions maps provider addresses to their versions in the body of a lock file.
func LockedVersions(body hcl.Body) map[string]string {
	locked := map[string]string{}
	for _, block := range source.Nested(body, "provider", 1) {
		locked[schema.NormalizeSource(block.Labels[0])], _ = source.String(source.Argument(block.Body, "version"))
	}
	return locked
}

func (p *Project) isDangling(link string) bool {
	_, err := p.FS.Resolve(link)
	return errors.Is(err, fs.ErrNotExist)
}

// OldTerraform reports whether required_version admits nothing from 0.14 on.
func (m *Module) OldTerraform() bool { return m.oldTerraform() }

// QuotesEntries reports whether required_version admits nothing from 0.12 on,
// where entries became references.
func (m *Module) QuotesEntries() bool {
	return m.OldTerraform() && m.admitsNothingFrom("0.12")
}

func (m *Module) admitsNothingFrom(low string) bool {
	var constraints []string
	blocks, _ := m.Find("terraform", "required_version")
	for _, block := range blocks {
		if block.File.readers&byTerraform == 0 {
			continue // OpenTofu has no version that old
		}
		if block.File.IsOverride {
			constraints = nil
		}
		constraints = append(constraints, block.Literal("required_version"))
	}
	allowed := versions.Parse(strings.Join(constraints, ","))
	return len(constraints) > 0 && !allowed.AdmitsFrom(low) && allowed.AdmitsBetween("0", low)
}
