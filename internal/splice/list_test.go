package splice

import "testing"

// The cases follow the sketches in list.go.
func TestListLayouts(t *testing.T) {
	remove := func(position int) func(*List) { return func(l *List) { l.Remove(position) } }
	add := func(note string) func(*List) { return func(l *List) { l.Append("new", note) } }
	insert := func(note string) func(*List) { return func(l *List) { l.InsertAfter(0, "new", note) } }
	for _, c := range []struct {
		before string
		change func(*List)
		after  string
	}{
		{"[ ]", add(""), "[new]"},
		{"[a /* c */]", add(""), "[a /* c */, new]"},
		{"[\n  a,\n]", add(""), "[\n  a,\n  new,\n]"},
		{"[\n\ta]", add(""), "[\n\ta,\n\tnew]"},
		{"[\n  a]", add("note"), "[\n  a,\n  new # note\n]"},
		{"[a, b]", insert(""), "[a, new, b]"},
		{"[\n  a, # c\n]", insert(""), "[\n  a, # c\n  new,\n]"},
		{"[\n  a, b\n]", insert("note"), "[\n  a,\n  new, # note\n  b\n]"},
		{"[a, x, b]", remove(1), "[a, b]"},
		{"[ a, x ]", remove(1), "[ a ]"},
		{"[\n  a,\n  x,\n  b\n]", remove(1), "[\n  a,\n  b\n]"},
		{"[\n  x, # c\n  b\n]", remove(0), "[\n  b\n  # c\n]"},
		{"[x, # c\n  b]", remove(0), "[\n  b\n  # c\n]"},
		{"[\n  a, x, # c\n]", remove(1), "[\n  a,\n  # c\n]"},
		{"[\n  x, /* c */ b\n]", remove(0), "[\n  /* c */\n  b\n]"},
		{"[\n  a,\n  x]", remove(1), "[\n  a\n]"},
	} {
		list := parseList([]byte(c.before), style{eol: "\n", unit: "  "})
		if c.change(list); list.String() != c.after {
			t.Errorf("%q became %q, want %q", c.before, list, c.after)
		}
	}
}
