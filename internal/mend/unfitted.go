package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// RefuseUnfitted refuses each entry or preset that applied nowhere in a run, with the nearest miss.
func RefuseUnfitted(rules []policy.Rule, run outcome.Outcome) (refusals outcome.Messages) {
	if run.Has(outcome.Failure) {
		return nil // It may fit what could not be read.
	}
	settled := slices.Clone(run.Fitted)
	for _, rule := range rules {
		if !slices.Contains(settled, rule.Label) {
			settled = append(settled, rule.Label) // A preset's rules share one label.
			refusals.Report(outcome.Place{}, outcome.Refuse(whyUnfitted(rule, run.Misses)))
		}
	}
	return refusals
}

func whyUnfitted(rule policy.Rule, misses []outcome.Miss) (text, advice string) {
	if rule.OnProvider {
		return rule.Label + " fits no provider block",
			"name the root module, and write its provider block first if it has none"
	}
	text = rule.Label + " fits no selected resource"
	i := slices.IndexFunc(misses, func(m outcome.Miss) bool { return m.Label == rule.Label })
	if i < 0 {
		return text, "check the targets, -t and -r; --modules reaches modules from a registry or git"
	}
	miss := misses[i]
	var problem *schema.Problem
	switch {
	case errors.As(miss.Cause, new(*outcome.Refusal)):
		return text, "" // The skip has the advice.
	case errors.As(miss.Cause, new(*config.NoSchemaError)):
		return text + ": " + miss.Cause.Error(), config.PullAdvice + "; --unverified writes the entry as typed"
	case errors.As(miss.Cause, &problem) && problem.Cause == schema.NotWritten:
		return fmt.Sprintf("%s: on %s, %s", text, miss.Type, problem),
			"check the selection; to keep a block that others add, ignore that whole block"
	}
	return fmt.Sprintf("%s: on %s, %s", text, miss.Type, miss.Cause),
		outcome.Command{Name: "paths", Entry: miss.Type}.String() +
			" lists the fields; for another version's, " + config.PullAdvice
}
