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
