package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

func TestEnsureRefuses(t *testing.T) {
	instance, err := schema.NewCatalog("").Find("aws", "6")[0].Resource("aws_instance")
	if err != nil {
		t.Fatal(err)
	}
	ignoring := func(list string) string {
		return "resource \"aws_instance\" \"web\" {\n  lifecycle {\n    ignore_changes = " + list + "\n  }\n}\n"
	}
	for _, c := range []struct{ src, entry, want string }{
		{ignoring("[]"), "amy", "did you mean ami"},
		{ignoring("[]"), "tags[", "a ] is missing"},
		{ignoring("[]"), "all", "name a field"},
		{ignoring("all"), "tags.Owner", "all is broader than"},
		{ignoring("var.list"), "ami", "set to an expression"},
		{ignoring("["), "ami", "does not parse"},
		{"", "ami", "no resource aws_instance.web"},
	} {
		request := rewrite.Request{Resource: "aws_instance.web", Schema: instance, Entry: c.entry, Narrow: true}
		if edited, _, err := rewrite.Ensure([]byte(c.src), request); edited != nil ||
			!strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s on\n%sgives %v, want %s", c.entry, c.src, err, c.want)
		}
	}
}

func TestInsertWritesAnEntryOnce(t *testing.T) {
	src := []byte(`resource "a" "b" {}`)
	list, err := rewrite.ReadList(src, soleBlock(src).Body)
	if err != nil {
		t.Fatal(err)
	}
	list.Insert(schema.Path{}.Attr("ami"), "")
	list.Insert(schema.Path{}.Attr("ami"), "")
	if entries := list.Entries(); len(entries) != 1 {
		t.Errorf("the list has %d entries, want 1", len(entries))
	}
}

func TestEnsureJoinsWantsThatOverlap(t *testing.T) {
	src := []byte("resource \"a\" \"b\" {\n  lifecycle {\n    ignore_changes = [tags]\n  }\n}")
	list, err := rewrite.ReadList(src, soleBlock(src).Body)
	if err != nil {
		t.Fatal(err)
	}
	labels, owner := schema.Path{}.Attr("labels"), schema.Path{}.Attr("tags").Key("Owner")
	asWritten := func(path schema.Path) schema.Verdict { return schema.Verdict{Ignores: path} }
	_, err = list.Ensure(asWritten, rewrite.Mode{}, rewrite.Want{Path: labels.Key("a")}, rewrite.Want{Path: owner},
		rewrite.Want{Path: labels}, rewrite.Want{Path: owner, Narrow: true}, rewrite.Want{Path: labels.Key("b")})
	var got []string
	for _, entry := range list.Entries() {
		got = append(got, entry.Text)
	}
	if want := `tags["Owner"], labels`; err != nil || strings.Join(got, ", ") != want {
		t.Errorf("the list holds %v, with the error %v; want %s", got, err, want)
	}
}
