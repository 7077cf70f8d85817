package config

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// PullAdvice says how to get the exact schema.
const PullAdvice = "run terraform init and then tfignore schema pull in the root module, or pass --schema FILE"

// Candidate is a schema that may describe a resource.
type Candidate struct {
	schema.Match
	Node *schema.Node
}

// NoSchemaError says that no schema at hand has a resource's type.
type NoSchemaError struct {
	// Provider is the address. Known is set if it has a schema that lacks the type.
	Provider string
	Known    bool
}

func (e *NoSchemaError) Error() string {
	if e.Known {
		return fmt.Sprintf("the schemas at hand for %s lack the type", e.Provider)
	}
	return "there is no schema for the provider " + e.Provider
}

// DisagreementError is the refusal for a path whose shape depends on a major
// version that is not known.
type DisagreementError struct{ error }

func (e *DisagreementError) Unwrap() error { return e.error }

// Provider is the provider that serves a resource type in a module.
type Provider struct {
	// Source is an address such as hashicorp/aws.
	Source string
	// Version is the locked version or else the constraint, which may be empty.
	Version string
}

// Provider finds the resource's provider as Terraform does.
func (r *Resource) Provider() (Provider, error) {
	r.providerOnce.Do(func() { r.provider, r.providerErr = r.findProvider() })
	return r.provider, r.providerErr
}

func (r *Resource) findProvider() (Provider, error) {
	localName, _, _ := strings.Cut(r.Type, "_")
	if r.Mentions("provider") {
		if err := r.Parse(); err != nil {
			return Provider{}, err
		}
		if reference := r.ProviderReference(); reference != "" {
			localName, _, _ = strings.Cut(reference, ".")
		}
	}
	return r.Module.Provider(localName)
}

// ProviderReference returns the parsed resource's provider argument as name or
// name.alias, or "".
func (r *Resource) ProviderReference() string {
	return ProviderReference(r.Argument("provider"))
}

// ProviderReference reads an expression such as aws.east, or returns "".
func ProviderReference(expr hcl.Expression) string {
	if expr == nil || source.Size(expr) > source.MaxExpressionBytes {
		return ""
	}
	if quoted, ok := source.String(expr); ok {
		return quoted
	}
	// OpenTofu allows an instance key after the alias, which is no plain traversal.
	references := expr.Variables()
	if len(references) == 0 {
		return ""
	}
	path := schema.PathOf(references[0])
	return path[:min(2, len(path))].String()
}

// Provider returns what a local provider name stands for.
func (m *Module) Provider(localName string) (Provider, error) {
	address, err := m.ProviderSource(localName)
	if err != nil {
		return Provider{}, err
	}
	version, err := m.providerVersion(localName, address)
	return Provider{address, version}, err
}

// Candidates returns the schemas that may describe a type, newest first.
func (m *Module) Candidates(provider Provider, resourceType string) ([]Candidate, error) {
	matches := m.Project.matches.Value(provider, func() []schema.Match {
		return m.Project.Catalog.Find(provider.Source, provider.Version)
	})
	var candidates []Candidate
	for _, match := range matches {
		node, err := match.Resource(resourceType)
		if err != nil {
			return nil, err
		}
		if node != nil {
			candidates = append(candidates, Candidate{match, node})
		}
	}
	if candidates == nil {
		return nil, &NoSchemaError{Provider: provider.Source, Known: len(matches) > 0}
	}
	return candidates, nil
}

// Candidates returns the schemas that may describe the resource, newest first. It parses the resource only if that
// may name a provider.
func (r *Resource) Candidates() ([]Candidate, error) {
	r.schemaOnce.Do(func() {
		var provider Provider
		if provider, r.schemaErr = r.Provider(); r.schemaErr == nil {
			r.schemas, r.schemaErr = r.Module.Candidates(provider, r.Type)
		}
	})
	return r.schemas, r.schemaErr
}

// Fitting returns those of the loaded resource's candidates that its syntax fits best.
func (r *Resource) Fitting() ([]Candidate, error) {
	candidates, err := r.Candidates()
	if len(candidates) < 2 {
		return candidates, err
	}
	r.fitOnce.Do(func() { r.fitting = r.bestAmong(candidates) })
	return r.fitting, nil
}

func (r *Resource) bestAmong(candidates []Candidate) (best []Candidate) {
	fewest := 0
	for _, candidate := range candidates {
		misfits := 0
		for _, body := range r.Bodies() {
			misfits += candidate.Node.Misfits(body)
		}
		if best == nil || misfits < fewest {
			best, fewest = nil, misfits
		}
		if misfits == fewest {
			best = append(best, candidate)
		}
	}
	return best
}

// Lacks returns the problem if no candidate has the pattern's names, whatever
// the resource holds. It spares a sweep the parse.
func (r *Resource) Lacks(pattern schema.Pattern) *schema.Problem {
	candidates, _ := r.Candidates()
	var first *schema.Problem
	for _, candidate := range candidates {
		_, problem := candidate.Node.Resolve(pattern)
		if problem == nil || problem.Cause != schema.NoField {
			return nil
		}
		if first == nil {
			first = problem
		}
	}
	return first
}
