package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/schema"
)

// liftedMark starts a comment in tfignore's override. It tells an entry that was left
// out on purpose from one that the module has gained since.
const liftedMark = "  # Lifted from the module's own list: "

// MarkLifted returns an override's block with one such comment for each path.
func MarkLifted(block string, paths []schema.Path) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(block)), func(line string) bool { return strings.HasPrefix(line, liftedMark) })
	for i, path := range paths {
		lines = slices.Insert(lines, min(1+i, len(lines)), liftedMark+path.String()+"\n")
	}
	return strings.Join(lines, "")
}

// LiftsAny reports whether tfignore's override leaves out some of the module's own entries on purpose.
func (r *Resource) LiftsAny() bool {
	return r.Home().File.IsGenerated() && r.Home().Mentions(liftedMark)
}

// IsLifted reports whether it leaves out this one.
func (r *Resource) IsLifted(path schema.Path) bool {
	return r.LiftsAny() && r.Home().Mentions(liftedMark+path.String()+"\n")
}

// InertEntry returns an entry that changes no plan of the loaded resource, or nil if none is known.
func (r *Resource) InertEntry() schema.Path {
	fitting, err := r.Fitting()
	if err != nil {
		return nil
	}
	fields := fitting[0].Node.Fields
	// Terraform calls a read-only entry redundant, but most providers do not declare id so.
	for _, name := range append([]string{"id"}, slices.Sorted(maps.Keys(fields))...) {
		if field := fields[name]; field != nil && field.Kind == schema.Primitive && r.Argument(name) == nil && (field.ReadOnly() || name == "id" && field.Computed()) {
			return schema.Path{}.Attr(name)
		}
	}
	return nil
}
