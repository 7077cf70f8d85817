package cli_test

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A sarifCheck returns what is wrong with a value, by the rules of SARIF 2.1.0.
type sarifCheck func(value gjson.Result) []string

func holdsThat(rule string, holds func(gjson.Result) bool) sarifCheck {
	return func(value gjson.Result) []string {
		if holds(value) {
			return nil
		}
		return []string{fmt.Sprintf(": %.60s is not %s", value.Raw, rule)}
	}
}

func allOf(checks ...sarifCheck) sarifCheck {
	return func(value gjson.Result) (faults []string) {
		for _, check := range checks {
			faults = append(faults, check(value)...)
		}
		return faults
	}
}

func within(name string, faults []string) []string {
	for i := range faults {
		faults[i] = "." + name + faults[i]
	}
	return faults
}

// members holds the properties that an object may have. A name that ends in ! is required.
type members map[string]sarifCheck

// object allows no other property, as the schema does.
func object(allowed members) sarifCheck {
	return allOf(holdsThat("an object", gjson.Result.IsObject), func(value gjson.Result) (faults []string) {
		present := value.Map()
		for key, check := range allowed {
			name, required := strings.CutSuffix(key, "!")
			if member, ok := present[name]; ok {
				faults = append(faults, within(name, check(member))...)
			} else if required {
				faults = append(faults, ": "+name+" is missing")
			}
			delete(present, name)
		}
		for name := range present {
			faults = append(faults, ": "+name+" is not allowed")
		}
		return faults
	})
}

func arrayOf(least int, item sarifCheck) sarifCheck {
	isArray := holdsThat(fmt.Sprintf("an array of %d or more", least), func(v gjson.Result) bool {
		return v.IsArray() && len(v.Array()) >= least
	})
	return allOf(isArray, func(value gjson.Result) (faults []string) {
		for i, each := range value.Array() {
			faults = append(faults, within(fmt.Sprint(i), item(each))...)
		}
		return faults
	})
}

func distinctIn(path string) sarifCheck {
	return holdsThat("distinct in "+path, func(value gjson.Result) bool {
		seen := map[string]bool{}
		for _, each := range value.Array() {
			seen[each.Get(path).Raw] = true
		}
		return len(seen) == len(value.Array())
	})
}

func oneOf(words ...string) sarifCheck {
	return holdsThat(strings.Join(words, " or "), func(v gjson.Result) bool { return slices.Contains(words, v.Str) })
}

func integerFrom(least int64) sarifCheck {
	return holdsThat(fmt.Sprint("an integer from ", least), func(v gjson.Result) bool {
		return v.Raw == fmt.Sprint(v.Int()) && v.Int() >= least
	})
}

var (
	uriCharacters = regexp.MustCompile(`^([\w.~:/?#@!$&'()*+,;=-]|%[0-9A-F]{2})+$`)
	undoubled     = strings.NewReplacer("{{", "", "}}", "")

	isString = holdsThat("a string", func(v gjson.Result) bool { return v.Type == gjson.String })
	isURI    = holdsThat("a URI reference", func(v gjson.Result) bool {
		parsed, err := url.Parse(v.Str)
		return err == nil && parsed.Opaque == "" && uriCharacters.MatchString(v.Str)
	})
	isLevel   = oneOf("none", "note", "warning", "error")
	isMessage = object(members{"text!": holdsThat("a message without a placeholder or a link",
		func(v gjson.Result) bool {
			return v.Str != "" && !strings.ContainsAny(undoubled.Replace(v.Str), "{}") && !strings.Contains(v.Str, "](")
		})})
	isArtifact = object(members{"uri!": isURI})
	isRegion   = allOf(
		object(members{"startLine!": integerFrom(1), "startColumn": integerFrom(1), "endLine": integerFrom(1),
			"endColumn": integerFrom(1)}),
		holdsThat("a region that ends after it starts", func(v gjson.Result) bool {
			return slices.Compare([]int64{v.Get("startLine").Int(), v.Get("startColumn").Int()},
				[]int64{v.Get("endLine").Int(), v.Get("endColumn").Int()}) <= 0
		}))
	isFix = object(members{
		"description": isMessage, "properties": holdsThat("an object", gjson.Result.IsObject),
		"artifactChanges!": allOf(distinctIn("artifactLocation"), arrayOf(1, object(members{
			"artifactLocation!": isArtifact,
			"replacements!": arrayOf(1,
				object(members{"deletedRegion!": isRegion, "insertedContent": object(members{"text!": isString})})),
		}))),
	})
	isResult = object(members{
		"ruleId": isString, "ruleIndex": integerFrom(-1), "level": isLevel, "message!": isMessage,
		"locations": arrayOf(0,
			object(members{"physicalLocation": object(members{"artifactLocation!": isArtifact, "region": isRegion})})),
		"fixes": allOf(distinctIn("@this"), arrayOf(0, isFix)),
	})
	isDriver = object(members{
		"name!": isString, "version": isString,
		"rules": allOf(distinctIn("id"), arrayOf(0, object(members{
			"id!": isString, "shortDescription": isMessage, "fullDescription": isMessage, "help": isMessage,
			"defaultConfiguration": object(members{"level": isLevel}),
		}))),
	})
	isRun = allOf(
		object(members{"tool!": object(members{"driver!": isDriver}), "invocations": arrayOf(1, object(members{
			"executionSuccessful!":       holdsThat("a boolean", gjson.Result.IsBool),
			"toolExecutionNotifications": arrayOf(0, object(members{"level": isLevel, "message!": isMessage})),
		})),
			"columnKind!": oneOf("utf16CodeUnits", "unicodeCodePoints"), "results": arrayOf(0, isResult)}),
		holdsThat("a run in which each ruleIndex leads to its ruleId", func(run gjson.Result) bool {
			return !slices.ContainsFunc(run.Get("results").Array(), func(result gjson.Result) bool {
				return run.Get("tool.driver.rules."+result.Get("ruleIndex").Raw+".id").Str != result.Get("ruleId").Str
			})
		}))
	isLog = object(members{"$schema": isURI, "version!": oneOf("2.1.0"), "runs!": arrayOf(0, isRun)})
)

// awkward has a result of every kind, and names and keys that SARIF would misread.
var awkward = files{
	"a: 100% é.tf":  vpcIgnoring(`[tags.Name, tags["{0} [a](b)"], tags["{0} [a](b)"]]`),
	"broken.tf":     "resource {",
	"sub/main.tf":   "\xff\xfe",
	"other.tf.json": `{"resource": {"aws_vpc": {"b": {"lifecycle": {"ignore_changes": ["tags.Name"]}}}}}`,
	"clean/main.tf": mended,
	".tfignore.hcl": ownerPolicy,
}

func TestSARIFKeepsTheRulesOfItsSchema(t *testing.T) {
	p := newProject(t, awkward)
	rules := map[string]bool{}
	for _, args := range [][]string{{"check"}, {"check", "clean"}, {"check", p.dir}, {"list"}, {"add", "cidr_block"},
		{"check", "--fix"}} {
		run := p.run(append(args, "--format", "sarif")...)
		run.wait()
		if !gjson.Valid(run.stdout.String()) {
			t.Fatalf("%q prints no JSON:\n%s%s", args, &run.stdout, &run.stderr)
		}
		log := gjson.Parse(run.stdout.String())
		for _, fault := range isLog(log) {
			t.Errorf("%q: %s", args, fault)
		}
		for _, rule := range log.Get("runs.0.results.#.ruleId").Array() {
			rules[rule.Str] = true
		}
	}
	for _, rule := range []string{"no-effect", "redundant-entry", "missing-entry", "entry", "change", "refused",
		"unreadable"} {
		if !rules[rule] {
			t.Errorf("no log had a result for %s", rule)
		}
	}
}

func TestTheSARIFRulesCatchABrokenLog(t *testing.T) {
	log := newProject(t, awkward).run("check", "--format", "sarif").ends(2).stdout.String()
	for _, damage := range [][2]string{
		{`"version": "2.1.0"`, `"version": "2.1"`},
		{`"name": "tfignore",`, ``},
		{`"level": "warning"`, `"level": "notice"`},
		{`"startLine": 3`, `"startLine": 0`},
		{`"startLine": 3`, `"startLine": "3"`},
		{`"endLine": 3`, `"endLine": 2`},
		{`"ruleIndex": 0`, `"ruleIndex": 1`},
		{`"id": "no-schema"`, `"id": "no-effect"`},
		{`"insertedContent"`, `"inserted"`},
		{`%20`, ` `},
		{`{{0}}`, `{0}`},
		{`]\\(`, `](`},
	} {
		if isLog(gjson.Parse(strings.Replace(log, damage[0], damage[1], 1))) == nil {
			t.Errorf("a log with %s in place of %s passes", damage[1], damage[0])
		}
	}
}
