package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
)

func TestNamesStayText(t *testing.T) {
	for text, want := range map[string]string{
		"today's plans, and 12 more (see preset hpa).": "today's plans, and 12 more (see preset hpa).",
		"@team #12 GH-12 a/b#1 :smile: $x$":            "`@team` `#12` `GH-12` `a/b#1` `:smile`: `$x$`",
		"deadbeef 1234567 www. www.a.org a@b.org":      "`deadbeef` `1234567` `www`. `www.a.org` `a@b.org`",
		"[a](b) ![a](b) <img> &amp; *a* _a_ ~~a~~ \\":  "`[a](b)` `![a](b)` `<img>` `&amp`; `*a*` `_a_` `~~a~~` `\\`",
		"`a a``b`c":                                    "`` `a `` ```a``b`c```",
		"a\n# b\r\u202ec":                              "a `#` b `\ufffdc`",
		`tags["my @own key"] (--fix) uuid()`:           "`tags[\"my @own key\"]` (`--fix`) `uuid()`",
		"run: tfignore add 'a, b' ., or tfignore list": "run: `tfignore add 'a, b' .`, or tfignore list",
		"run: tfignore add a,@b c":                     "run: `tfignore add a,@b` c",
	} {
		if got := inline(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if got, want := tableRow(codeSpan("a|b")), "| `a\\|b` |\n"; got != want {
		t.Errorf("the row is %q, want %q", got, want)
	}
	if got, want := fenced("a\n```\n@b"), "```sh\na ``` @b\n```\n"; got != want {
		t.Errorf("the block is %q, want %q", got, want)
	}
}

func TestLongPageCountsWhatItLeavesOut(t *testing.T) {
	const each = 1000
	var r outcome.Result
	for i := range each {
		at := outcome.Place{File: "main.tf", Line: i + 1, Resource: fmt.Sprint("a.b", i)}
		r.Note(at, fmt.Sprint("n", i), "")
		r.Report(at, outcome.Refuse(fmt.Sprint(i, strings.Repeat("<", 10*i)), ""))
	}
	page := markdown(r, Style{Command: "add"})
	shown := strings.Count(page, "\n| error |")
	want := fmt.Sprintf("**Left out to keep this short:** %d errors, %d notes.", each-shown, each)
	if len(page) >= 65_000 || shown < 10 || !strings.Contains(page, want) {
		t.Errorf("the page has %d bytes and %d errors, or lacks %q", len(page), shown, want)
	}
}

func TestOnlyOurCommandsAreOfferedToRun(t *testing.T) {
	const ours, name = "tfignore add -w size", "x: tfignore add y; rm -r ."
	left := outcome.Remaining{Place: outcome.Place{Resource: "a.b"}, Path: name, Command: ours, Cause: outcome.Outside}
	edited := left
	edited.Reason, edited.Command = outcome.Edited, "tfignore add -w edited"
	edited.Detail.Advice = "this advice withholds the command"
	r := outcome.Result{Kind: outcome.Drift, Triage: outcome.Triage{Remaining: []outcome.Remaining{left, edited}}}
	r.Note(outcome.Place{}, "a note", name)
	page := markdown(r, Style{})
	blocks := regexp.MustCompile("(?m)^```sh\n(.*)$").FindAllStringSubmatch(page, -1)
	if len(blocks) != 1 || blocks[0][1] != ours {
		t.Errorf("the commands are %q in\n%s", blocks, page)
	}
}

func TestNoNameTurnsTheOverviewBackwards(t *testing.T) {
	entries := []outcome.Entry{{Place: outcome.Place{File: "a\u202eb/main.tf"}}}
	for _, text := range []string{Palette(false).overview(entries), markdownOverview(entries)} {
		if !strings.Contains(text, "a\ufffdb") {
			t.Errorf("the overview is %q", text)
		}
	}
}
