package cli_test

import (
	"os"
	"strings"
	"testing"
)

func withValue(value string) string {
	return "resource \"aws_vpc\" \"b\" {\n  cidr_block = " + value + "\n}\n"
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func heredoc(lines int) string {
	return "<<EOT\n" + strings.Repeat(strings.Repeat("x", 79)+"\n", lines) + "EOT"
}

func TestAFilePastALimitIsNamedAndOthersAreMended(t *testing.T) {
	const depth, operators = "200 nested brackets", "20000 operators"
	const tokens, digits = "2000000 tokens in a file", "10000 bytes in a name or number"
	numbers := func(count int) string { return "[" + strings.Repeat("1,", count) + "1]" }
	for name, test := range map[string]struct{ text, limit string }{
		"size.tf":             {plain + strings.Repeat(" ", 10<<20), "10 MiB"},
		"brackets.tf":         {withValue(nested(200)), depth},
		"many-brackets.tf":    {withValue(nested(60_000)), depth},
		"unclosed.tf":         {withValue(strings.Repeat("(", 60_000)), depth},
		"blocks.tf":           {plain + strings.Repeat("a {\n", 60_000), depth},
		"templates.tf":        {withValue(strings.Repeat(`"${`, 60_000)), depth},
		"negations.tf":        {withValue(strings.Repeat("!", 1_000_000) + "true"), operators},
		"conditions.tf":       {withValue(strings.Repeat("a ? b : ", 20_001) + "c"), operators},
		"directives.tf":       {withValue(`"` + strings.Repeat("%{if a}", 60_000) + `"`), operators},
		"heredoc.tf":          {withValue(heredoc(15_001)), "15000 lines in a heredoc"},
		"block-tokens.tf":     {withValue(numbers(250_000)), "500000 tokens in a block"},
		"file-tokens.tf":      {strings.Repeat(withValue(numbers(240_000)), 5), tokens},
		"number.tf":           {withValue(strings.Repeat("9", 10_001)), digits},
		"brackets.tf.json":    {`{"locals": {"a": ` + nested(60_000) + "}}", depth},
		"file-tokens.tf.json": {`{"locals": {"a": ` + numbers(1_000_000) + "}}", tokens},
		"number.tf.json":      {`{"locals": {"a": ` + strings.Repeat("9", 10_001) + "}}", digits},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{name: test.text, "main.tf": plain})
			p.run("add", addOwner, "-w").ends(2, name+":", "the limit of "+test.limit,
				"changed 1 block in 1 file; 1 failure")
			p.holds(files{name: test.text, "main.tf": mended})
		})
	}
}

func TestAListPastTheLimitIsAFailureAndNoFinding(t *testing.T) {
	text := "resource \"aws_vpc\" \"a\" {\n  lifecycle {\n    ignore_changes = [" + strings.Repeat("tags, ", 2001) +
		"]\n  }\n}\n"
	newProject(t, files{"main.tf": text}).run("check").ends(2, "main.tf:3:", "the limit of 2000 entries")
}

func TestAFileAtALimitIsMended(t *testing.T) {
	for name, text := range map[string]string{
		"size":      plain + strings.Repeat(" ", 10<<20-len(plain)),
		"brackets":  withValue(nested(199)),
		"operators": withValue(strings.Repeat("!", 20_000) + "true"),
		"number":    withValue(strings.Repeat("9", 10_000)),
		"heredoc":   withValue("<<EOT\n" + strings.Repeat("x\n", 15_000) + "EOT"),
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"main.tf": text})
			p.run("add", addOwner, "-w").ends(0)
			p.holds(files{"main.tf": strings.Replace(text, "\n}\n",
				"\n\n  lifecycle {\n    ignore_changes = ["+addOwner+"]\n  }\n}\n", 1)})
		})
	}
}

func TestAPolicyPastALimitStopsOnlyItsOwnTree(t *testing.T) {
	for limit, text := range map[string]string{
		"2000 blocks":              strings.Repeat(ownerPolicy, 2001),
		"1 MiB":                    ownerPolicy + strings.Repeat(" ", 1<<20),
		"200 nested brackets":      "exclude = " + nested(60_000),
		"20000 operators":          "exclude = " + strings.Repeat("!", 900_000) + "true",
		"15000 lines in a heredoc": "exclude = <<EOT\n" + strings.Repeat("x\n", 40_000) + "EOT\n",
	} {
		p := newProject(t, files{"a/.tfignore.hcl": text, "a/main.tf": plain, "b/.tfignore.hcl": ownerPolicy,
			"b/main.tf": plain})
		p.run("check", "--fix").ends(2, "a/.tfignore.hcl:", "the limit of "+limit)
		p.holds(files{"a/main.tf": plain, "b/main.tf": mended})
	}
}

func TestASchemaPastALimitStopsTheRun(t *testing.T) {
	withBlock := func(block string) string {
		return `{"format_version": "1.0", "provider_schemas": {"hashicorp/aws": ` +
			`{"resource_schemas": {"aws_vpc": {"block": ` + block + "}}}}}"
	}
	around := func(open, inner, closer string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(closer, depth)
	}
	p := newProject(t, files{
		"main.tf":     plain,
		"large.json":  "",
		"keys.json":   withBlock("{" + strings.Repeat(`"":0,`, 3_000_000) + `"":0}`),
		"type.json":   withBlock(`{"attributes": {"a": {"type": ` + around(`["list",`, `"string"`, "]", 201) + "}}}"),
		"blocks.json": withBlock(around(`{"block_types": {"a": {"nesting_mode": "list", "block": `, "{}", "}}}", 201)),
		"deep.json":   withBlock(nested(60_000)),
	})
	p.must(os.Truncate(p.path("large.json"), 96<<20+1))
	for name, limit := range map[string]string{
		"large.json": "larger than the limit of", "keys.json": "the limit of 3000000 keys",
		"type.json": "the limit of 200", "blocks.json": "the limit of 200", "deep.json": "depth",
	} {
		p.run("add", addOwner, "-w", "--schema", name).ends(2, name+":", limit)
	}
	p.holds(files{"main.tf": plain})
}
