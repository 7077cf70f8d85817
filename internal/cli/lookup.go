package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// wantsJSON is for the commands whose results have no place in a file to annotate.
func (run *invocation) wantsJSON() (bool, error) {
	if run.format != formatText && run.format != formatJSON {
		return false, usage(run.command.name, " prints text or json")
	}
	return run.format == formatJSON, nil
}

func table[Row any](rows []Row, cells func(Row) []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.Join(cells(row), "\t"))
	}
	_ = columns.Flush() // a Builder does not fail
	return text.String()
}

func (run *invocation) paths() error {
	asJSON, err := run.wantsJSON()
	if err != nil {
		return err
	}
	if len(run.args) == 0 || len(run.args) > 2 {
		return usage("give a resource type, and at most one word to look for")
	}
	resourceType, word := run.args[0], strings.Join(run.args[1:], "")
	found, err := run.schemaOf(resourceType)
	if err != nil {
		return err
	}
	paths := []string{}
	for _, path := range found.Node.Paths() {
		if text := path.String(); strings.Contains(strings.ToLower(text), strings.ToLower(word)) {
			paths = append(paths, text)
		}
	}
	if asJSON {
		run.print(report.JSON(struct {
			Provider string   `json:"provider"`
			Version  string   `json:"version"`
			Paths    []string `json:"paths"`
		}{found.Source, found.Version, paths}))
	} else if len(paths) > 0 {
		run.print(strings.Join(paths, "\n") + "\n")
	}
	if len(paths) == 0 {
		return outcome.Refuse(fmt.Sprintf("no path of %s contains %q in %s", resourceType, word, found),
			"what lies inside a set, and what only the provider sets, has no path")
	}
	run.tell(fmt.Sprintf("tfignore: %s, from %s (%s)\n", report.Count(len(paths), "path"), found, found.Origin))
	return nil
}

// schemaOf finds a type's schema as a resource in the current directory would
// and, failing that, in any provider at hand.
func (run *invocation) schemaOf(resourceType string) (config.Candidate, error) {
	w, err := run.workspace()
	if err != nil {
		return config.Candidate{}, err
	}
	tree, err := w.OpenTree(run.ctx, env.At("."), nil)
	if err != nil {
		return config.Candidate{}, err
	}
	prefix, _, _ := strings.Cut(resourceType, "_")
	used, err := tree.Root.Module.Provider(prefix)
	if err != nil {
		return config.Candidate{}, err
	}
	candidates, err := tree.Root.Module.Candidates(used, resourceType)
	if err == nil {
		return candidates[0], nil
	}
	if !errors.As(err, new(*config.NoSchemaError)) {
		return config.Candidate{}, err
	}
	var types []string
	for _, other := range w.Catalog.Providers() {
		if node, _ := other.Resource(resourceType); node != nil && other.Source != used.Source {
			return config.Candidate{Match: schema.Match{Provider: other}, Node: node}, nil
		}
		names, _ := other.Types()
		types = append(types, slices.DeleteFunc(names, func(name string) bool { return name == resourceType })...)
	}
	suggestion := source.DidYouMean(source.Nearest(resourceType, types))
	return config.Candidate{}, outcome.Refuse(resourceType+": "+err.Error()+suggestion, config.PullAdvice)
}

type presetJSON struct {
	Name    string          `json:"name"`
	Writer  string          `json:"writer"`
	Hides   string          `json:"hides"`
	OptIn   bool            `json:"opt_in"`
	Sources []string        `json:"sources"`
	Rules   []ruleJSON      `json:"rules"`
	Proved  bool            `json:"proved"`
	Caveats []policy.Caveat `json:"caveats"`
}

type ruleJSON struct {
	Types      []string `json:"types"`
	Except     []string `json:"except,omitempty"`
	Entries    []string `json:"entries"`
	When       string   `json:"when,omitempty"`
	OnProvider bool     `json:"on_provider,omitempty"`
}

func describePreset(preset *policy.Preset) presetJSON {
	described := presetJSON{Name: preset.Name, Writer: preset.Writer, Hides: preset.Hides, OptIn: preset.OptIn,
		Sources: preset.Sources, Proved: preset.Proved, Caveats: append([]policy.Caveat{}, preset.Caveats...)}
	for _, rule := range preset.Rules {
		selector := rule.Selectors[0]
		described.Rules = append(described.Rules, ruleJSON{append([]string{}, selector.Types...), selector.Except,
			lists.Map(rule.Entries, schema.Pattern.String), string(rule.When), rule.OnProvider})
	}
	return described
}

func (run *invocation) showPresets() error {
	asJSON, err := run.wantsJSON()
	if err != nil {
		return err
	}
	names := run.args
	if len(names) == 0 {
		names = policy.PresetNames()
	}
	var presets []presetJSON
	for _, name := range names {
		found, err := policy.FindPreset(name)
		if err != nil {
			return usageError{err}
		}
		presets = append(presets, describePreset(found))
	}
	switch {
	case asJSON:
		run.print(report.JSON(map[string][]presetJSON{"presets": presets}))
	case len(run.args) == 0:
		run.print(table(presets, func(p presetJSON) []string { return []string{p.Name, p.writer()} }))
	default:
		run.print(strings.Join(lists.Map(presets, presetJSON.page), "\n"))
	}
	return nil
}

func (p presetJSON) writer() string {
	if p.OptIn {
		return p.Writer + " (opt-in: it hides more, or rests on thinner evidence)"
	}
	return p.Writer
}

func (p presetJSON) page() string {
	proof := "No real plan has proved it. It rests on its sources and on the providers' schemas."
	if p.Proved {
		proof = "A real plan has proved it, on a test API server or an emulator."
	}
	text := fmt.Sprintf("%s\n\nWritten by: %s\nHides:      %s\nTested:     %s\n", p.Name, p.writer(), p.Hides, proof)
	for _, rule := range p.Rules {
		where := "On " + strings.Join(rule.Types, ", ")
		if rule.OnProvider {
			where = "On the provider block"
		}
		if len(rule.Except) > 0 {
			where += " except " + strings.Join(rule.Except, ", ")
		}
		if rule.When != "" {
			where += ", only where the field is " + rule.When
		}
		text += "\n" + where + ":\n  " + strings.Join(rule.Entries, "\n  ") + "\n"
	}
	for _, caveat := range p.Caveats {
		where := "Not covered on " + strings.Join(caveat.Types, ", ")
		if caveat.Field != "" {
			where += ", where " + caveat.Field + " is set"
		}
		text += "\n" + where + ":\n  " + caveat.Text + "\n"
	}
	return text + "\nSources:\n  " + strings.Join(p.Sources, "\n  ") + "\n"
}
