package mend_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// layout is a generated file, and the choices that shaped it.
type layout struct {
	head, lifecycle, tail string
	entries               []string
	commented             []string // the entries that have "# about ENTRY" beside them
	eol, unit             string
	multiLine             bool
	trailingComma         bool
	oneLineResource       bool
	formatted             bool
}

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) layout() layout {
	l := layout{eol: g.pick("\n", "\n", "\r\n"), unit: g.pick("  ", "  ", "    ", "\t")}
	l.formatted = l.unit == "  " && !g.oneIn(4)
	l.head = g.pick("", "", "# ignore_changes = [ami] é 🚀\n",
		"variable \"v\" {\n\tdescription = <<-EOT\n\tlifecycle {\n\tEOT\n}\n\n") +
		g.pick(`resource "aws_instance" "a" {`, `resource aws_instance a {`)
	if l.oneLineResource = g.oneIn(12); l.oneLineResource {
		l.head, l.tail = l.head+g.pick("", ` ami = "x" `, " /* none */ "), "}"
		return l
	}
	arguments := []string{"", "\tami = \"x\"\n", "\tami = \"x\" # why\n\tinstance_type = \"y\"\n",
		"\ttags = {\n\t\tName = \"}\"\n\t}\n", "\tuser_data = <<EOT\n}\nEOT\n"}
	l.head += "\n" + g.pick(arguments...) + g.pick("", "\n", "\t# about the lifecycle\n")
	l.tail = g.pick("", "", "\n", "\tdepends_on = []\n", "\n\tmonitoring = true # so\n") + "}"
	if !g.oneIn(6) {
		l.lifecycle = g.lifecycle(&l)
	}
	l.tail += g.pick("\n", "\n", "", " # the end\n", "\n\noutput \"o\" {\n\tvalue = 1\n}\n")
	return l
}

func (g generator) lifecycle(l *layout) string {
	if g.oneIn(8) {
		return "\t" + g.pick("lifecycle {}", "lifecycle { prevent_destroy = true }", "lifecycle {\n\t}",
			"lifecycle {\n\t\t# nothing yet\n\t}") + "\n"
	}
	list := g.list(l)
	if g.oneIn(5) {
		return "\tlifecycle { ignore_changes = " + list + " }" + g.pick("", "", " # after the block") + "\n"
	}
	return "\tlifecycle {" + g.pick("", "", " # opening") + "\n" +
		g.pick("", "", "\t\tcreate_before_destroy = true\n", "\t\t# above the list\n",
			"\t\tprevent_destroy = true # careful\n") +
		"\t\tignore_changes = " + list + g.pick("", "", " # after the list") + "\n" +
		g.pick("", "", "\t\treplace_triggered_by = [a.b]\n", "\n\t\tpostcondition {\n\t\t\tcondition = true\n\t\t}\n") +
		"\t}\n"
}

func (g generator) list(l *layout) string {
	if g.oneIn(15) {
		l.entries = []string{"all"}
		return "all"
	}
	pool := []string{"tags", "ami", "user_data", `tags_all["a b:c"]`, "iam_instance_profile"}
	for _, i := range g.Perm(len(pool))[:g.IntN(len(pool))] {
		l.entries = append(l.entries, pool[i])
	}
	l.multiLine, l.trailingComma = g.oneIn(2), g.oneIn(2)
	text := "["
	for i, entry := range l.entries {
		last := i == len(l.entries)-1
		startsLine := l.multiLine && (!g.oneIn(6) || strings.Contains(text[strings.LastIndex(text, "\n")+1:], "#"))
		switch {
		case startsLine:
			text += g.pick("", "", "", "\n", fmt.Sprintf("\n\t\t\t# own line %d", i), "\n\t\t\t// ami,") + "\n\t\t\t"
		case i > 0:
			text += " "
		}
		text += entry
		if g.oneIn(15) {
			text += fmt.Sprintf(" /* inline %d */", i)
		}
		if !last || l.trailingComma {
			text += ","
		}
		if l.multiLine && g.oneIn(3) {
			text += " # about " + entry
			l.commented = append(l.commented, entry)
		}
	}
	if l.multiLine && (!g.oneIn(8) || !strings.Contains(text, "\n") ||
		strings.Contains(text[strings.LastIndex(text, "\n")+1:], "#")) {
		text += g.pick("", "", "\n\t\t\t# last words") + "\n\t\t"
	}
	return text + "]"
}

// render gives the text its indentation and line endings, and cuts it around the
// lifecycle block.
func (l layout) render() (head, lifecycle, tail string) {
	text := strings.ReplaceAll(l.head+l.lifecycle+l.tail, "\t", l.unit)
	if l.formatted {
		text = string(hclwrite.Format([]byte(text)))
	}
	lines := strings.SplitAfter(strings.ReplaceAll(text, "\n", l.eol), "\n")
	from := strings.Count(l.head, "\n")
	to := from + strings.Count(l.lifecycle, "\n")
	return strings.Join(lines[:from], ""), strings.Join(lines[from:to], ""), strings.Join(lines[to:], "")
}
