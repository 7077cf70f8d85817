package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/outcome"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind  string             `json:"columnKind"`
	Results     []sarifResult      `json:"results"`
	Invocations [1]sarifInvocation `json:"invocations"`
}

// sarifInvocation holds what lies in no file, since code scanning rejects a result without a location.
type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID                   string    `json:"id"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help"`
	DefaultConfiguration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	RuleIndex int              `json:"ruleIndex"`
	Level     string           `json:"level"`
	Message   sarifText        `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
	Fixes     []sarifFix       `json:"fixes,omitempty"`
}

type sarifFix struct {
	Description     sarifText      `json:"description"`
	ArtifactChanges [1]sarifChange `json:"artifactChanges"`
	Properties      struct {
		Safe bool `json:"safe"`
	} `json:"properties"`
}

type sarifChange struct {
	ArtifactLocation sarifArtifact      `json:"artifactLocation"`
	Replacements     []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	DeletedRegion   outcome.Region `json:"deletedRegion"`
	InsertedContent sarifText      `json:"insertedContent"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation sarifArtifact  `json:"artifactLocation"`
		Region           outcome.Region `json:"region"`
	} `json:"physicalLocation"`
}

// maxSARIFResults is the most that GitHub takes in one run.
const maxSARIFResults = 25000

// sarif prints a SARIF 2.1.0 log for code scanning.
func sarif(r outcome.Result, style Style) string {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	invocation := sarifInvocation{Successful: !r.Has(outcome.Failure)}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "tfignore", style.Version
	addRule := func(id, level, summary, detail, help string) {
		rule := sarifRule{ID: id, ShortDescription: sarifMessage(summary),
			FullDescription: sarifMessage(detail), Help: sarifMessage(help)}
		rule.DefaultConfiguration.Level = level
		driver.Rules = append(driver.Rules, rule)
	}
	notify := func(level, text string) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifMessage(text)})
	}
	for _, rule := range lint.Rules {
		addRule(rule.Name, string(rule.Severity), rule.Summary, rule.Detail, rule.Detail+" Fix: "+rule.Fix+".")
	}
	for _, a := range annotations(r) {
		if a.File == "" {
			notify(a.level, a.inFull())
			continue
		}
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == a.rule })
		if index < 0 {
			index = len(driver.Rules)
			addRule(a.rule, a.level, otherRules[a.rule], otherRules[a.rule], otherRules[a.rule])
		}
		result := sarifResult{RuleID: a.rule, RuleIndex: index, Level: a.level,
			Message: sarifMessage(a.inFull()), Fixes: sarifFixes(a.fix)}
		location := &result.Locations[0].PhysicalLocation
		location.ArtifactLocation.URI, location.Region = uri(a.File), a.region
		run.Results = append(run.Results, result)
	}
	if found := len(run.Results); found > maxSARIFResults {
		slices.SortStableFunc(run.Results, func(a, b sarifResult) int { return gravestFirst(a.Level, b.Level) })
		run.Results = run.Results[:maxSARIFResults]
		notify("warning", fmt.Sprintf("only the gravest %d of %d results are listed, "+
			"since code scanning rejects more; --format json has them all", maxSARIFResults, found))
	}
	for _, a := range append(caveat(r), asides(r)...) {
		notify(a.level, a.position()+": "+a.rule+": "+a.inFull())
	}
	run.Invocations[0] = invocation
	return JSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// In a SARIF message, {0} is a placeholder and [a](b) is a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\(`)

func sarifMessage(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }

func sarifFixes(fix *outcome.Fix) []sarifFix {
	if fix == nil || len(fix.Edits) == 0 {
		return nil
	}
	described := sarifFix{Description: sarifMessage(fix.Description)}
	described.Properties.Safe = fix.Safe
	change := &described.ArtifactChanges[0]
	change.ArtifactLocation.URI = uri(fix.Edits[0].File) // a fix changes one block
	for _, edit := range fix.Edits {
		change.Replacements = append(change.Replacements,
			sarifReplacement{outcome.RegionOf(edit.Line, 1, edit.Old), sarifText{edit.Text}})
	}
	return []sarifFix{described}
}

func uri(file string) string {
	location := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		location.Scheme, location.Path = "file", "/"+strings.TrimPrefix(location.Path, "/")
	}
	return location.String()
}
