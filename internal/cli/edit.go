package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// request reads the entries and presets, and leaves the targets in run.args.
func (run *invocation) request() (mend.Request, error) {
	request := mend.Request{Mode: rewrite.Mode{FromParent: run.fromParent}, Unverified: run.unverified,
		ModuleEntries: run.moduleEntries}
	if len(run.entries)+len(run.presets) == 0 {
		if len(run.args) == 0 {
			return request, usage(`give an entry such as 'tags["Owner"]', or --preset NAME`)
		}
		run.entries, run.args = run.args[:1], run.args[1:]
	}
	settings := policy.Rule{Comment: run.comment, Narrow: run.narrow, OnProvider: run.onProvider}
	for _, text := range run.entries {
		pattern, err := schema.ParsePattern(text)
		if _, statErr := os.Stat(text); statErr == nil && (err != nil || strings.HasSuffix(text, ".tf")) {
			err = fmt.Errorf("%s is a path, not an entry; the entry comes first, then the targets", text)
		}
		if err != nil {
			return request, usageError{err}
		}
		if err := policy.CheckEntry(pattern, run.onProvider); err != nil && run.command.name != "remove" {
			advice := ""
			if errors.Is(err, policy.ErrGlob) {
				advice = provider.GlobAdvice(pattern, run.providersAtHand()...)
			}
			return request, outcome.Refuse(err.Error(), advice)
		}
		rule := settings
		rule.Label, rule.Entries = pattern.String(), []schema.Pattern{pattern}
		request.Rules = append(request.Rules, rule)
	}
	presets, err := run.presetRules(settings)
	request.Rules = append(request.Rules, presets...)
	for _, name := range run.presets {
		if preset, err := policy.FindPreset(name); err == nil { // presetRules has reported any other
			request.Presets = append(request.Presets, preset)
		}
	}
	if err == nil {
		_, err = provider.Settings(request.Rules)
	}
	if err == nil && editsProviders(request) && !run.hasPlan() && len(run.types)+len(run.resources) > 0 {
		err = usage("a provider's setting covers all of its resources, so -t and -r cannot limit it")
	}
	return request, err
}

func editsProviders(request mend.Request) bool {
	return slices.ContainsFunc(request.Rules, func(r policy.Rule) bool { return r.OnProvider })
}

// providersAtHand returns the addresses of the providers that the targets use.
func (run *invocation) providersAtHand() (addresses []string) {
	var mutex sync.Mutex
	_, _ = run.visitTargets(func(m *workspace.Module) edit.Draft { // the command is refused anyway
		blocks, _ := m.Providers()
		declarations, _ := m.Declarations("resource")
		resources := m.Selected(declarations)
		mutex.Lock()
		defer mutex.Unlock()
		for _, block := range blocks {
			addresses = append(addresses, block.Source)
		}
		for _, r := range resources {
			used, _ := r.Provider()
			addresses = append(addresses, used.Source)
		}
		return edit.Draft{}
	})
	return addresses
}

func (run *invocation) presetRules(settings policy.Rule) ([]policy.Rule, error) {
	var rules []policy.Rule
	for _, name := range run.presets {
		preset, err := policy.FindPreset(name)
		if err != nil {
			return nil, usageError{err}
		}
		settings.Label = name
		rules = append(rules, preset.Under(settings)...)
	}
	return rules, nil
}

func (run *invocation) add() (outcome.Result, error) {
	if run.fromParent && !run.narrow {
		return outcome.Result{}, usage("--from-parent needs --narrow")
	}
	if run.at != "" {
		if err := run.readEntryAt(); err != nil {
			return outcome.Result{}, err
		}
	}
	request, err := run.request()
	switch {
	case err != nil:
		return outcome.Result{}, err
	case run.onManifest:
		return run.editManifests(request, outcome.Add)
	case run.reuseValues:
		return run.handOver(request)
	case run.hasPlan():
		return run.addOnProviderWithPlan(request)
	}
	return run.sweep(request.Rules, request.Add)
}

func (run *invocation) narrowEntries() (outcome.Result, error) {
	if run.hasPlan() {
		return run.narrowByPlan()
	}
	run.narrow = true
	request, err := run.request()
	if err != nil {
		return outcome.Result{}, err
	}
	if editsProviders(request) {
		return outcome.Result{}, usage("that preset edits provider blocks, where there is nothing to narrow; use add")
	}
	request.NarrowOnly = true
	return run.sweep(request.Rules, request.Add)
}

func (run *invocation) remove() (outcome.Result, error) {
	request, err := run.request()
	switch {
	case err != nil:
		return outcome.Result{}, err
	case run.moduleEntries && run.modules == nil:
		return outcome.Result{}, usage("--module-entries needs --modules")
	case run.onManifest:
		return run.editManifests(request, outcome.Remove)
	}
	return run.sweep(request.Rules, request.Remove)
}

func (run *invocation) editManifests(request mend.Request, action outcome.Action) (outcome.Result, error) {
	if run.onProvider || run.reuseValues || run.narrow || run.hasPlan() {
		return outcome.Result{},
			usage("--on-manifest goes with none of --on-provider, --reuse-values, --narrow and --plan")
	}
	return run.sweep(request.Rules, request.EditManifests(action))
}

func (run *invocation) handOver(request mend.Request) (outcome.Result, error) {
	if len(run.presets) > 0 || run.onProvider || run.hasPlan() || run.modules != nil {
		return outcome.Result{}, usage("--reuse-values edits your own releases, and goes with none of --preset, " +
			"--on-provider, --plan and --modules")
	}
	var patterns []schema.Pattern
	for _, rule := range request.Rules {
		patterns = append(patterns, rule.Entries...)
	}
	names, err := provider.ValueNames(patterns)
	if err != nil {
		return outcome.Result{}, usageError{err}
	}
	label := strings.Join(run.entries, ", ")
	return run.sweep([]policy.Rule{{Label: label}}, mend.HandOver(label, names))
}

func (run *invocation) sweep(rules []policy.Rule, visit workspace.Visitor) (outcome.Result, error) {
	var reached, hasTarget atomic.Bool
	out, err := run.visitTargets(func(m *workspace.Module) edit.Draft {
		if reached.Store(true); m.HasTarget() {
			hasTarget.Store(true)
		}
		return visit(m)
	})
	switch {
	case err != nil:
		return outcome.Result{}, err
	case reached.Load() && !hasTarget.Load() && !out.Has(outcome.Failure):
		out.Note(outcome.Place{}, "every file is excluded, by --exclude or by "+policy.FileName, "")
	default:
		out.Append(mend.RefuseUnfitted(rules, out))
	}
	return outcome.Result{Kind: outcome.Edits, Outcome: out}, nil
}

// readEntryAt turns --at into an entry, a resource and a target.
func (run *invocation) readEntryAt() error {
	if len(run.args)+len(run.entries)+len(run.presets)+len(run.types)+len(run.resources) > 0 || run.onProvider ||
		run.modules != nil {
		return usage("--at names the entry and its resource, so it takes no other entry, target or selection")
	}
	// A column may follow, as in the places that tfignore and editors print.
	place := regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(:\d+)?:?$`).FindStringSubmatch(run.at)
	if place == nil {
		return usage("--at takes FILE:LINE, as in main.tf:12")
	}
	line, _ := strconv.Atoi(place[2])
	src, err := source.Read(place[1], source.MaxBytes)
	if err != nil {
		return err
	}
	address, entry, err := mend.EntryAt(place[1], src, line)
	run.entries, run.resources, run.args = []string{entry}, []string{address}, []string{place[1]}
	run.addresses = run.resources
	return err
}
