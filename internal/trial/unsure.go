package trial

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
)

var instanceKeys = parallel.Regexp(`\[("(\\.|[^"\\])*"|\d+)\]`)

// findUnsure lists what a path or a file of the stand-in reaches in a plan, even after relocate. That is whatever
// holds such a path or such an archive, and whatever depends on one of those, since it may hold a hash.
func (r *Root) findUnsure(s *standIn, plan []byte, toApply bool) (addresses []string, again bool) {
	private := filepath.Base(r.private.path)
	if !bytes.Contains(plan, []byte(private)) && !r.mentions(archiveType) {
		return nil, false
	}
	// An absolute path leads to the user's own archive, and so does any path in the apply.
	readsUserArchive := toApply || r.hasAbsoluteModules || r.mentions("abspath") || r.mentions("path.cwd")
	unsure, blocks, dependencies := map[string]bool{}, map[string]bool{}, map[string][]gjson.Result{}
	mark := func(address string) {
		unsure[address], blocks[instanceKeys().ReplaceAllString(address, "")] = true, true
	}
	eachResource(gjson.GetBytes(plan, "prior_state.values.root_module"), func(resource gjson.Result) {
		address, values := resource.Get("address").Str, resource.Get("values")
		dependencies[address] = resource.Get("depends_on").Array()
		if strings.Contains(values.Raw, private) {
			mark(address)
		}
		if resource.Get("type").Str != archiveType {
			return
		}
		output := filepath.FromSlash(values.Get("output_path").Str)
		if path, wasRelative := rebase(output, filepath.Join(s.diverted(), s.top), rootOf(r.dir)); wasRelative {
			_, known := r.outputs.LoadOrStore(path, true)
			again = again || !known
		}
		output = files.From(r.dir, output)
		if r.holdsCode(values.Get("source_dir").Str) || readsUserArchive && !sameFile(output, s.at(output)) {
			mark(address)
		}
	})
	changes := gjson.GetBytes(plan, "resource_changes").Array()
	for _, change := range changes {
		if strings.Contains(change.Get("change.after").Raw, private) {
			mark(change.Get("address").Str)
		}
	}
	found := map[string]bool{}
	for _, change := range changes {
		address := change.Get("address").Str
		isReached := slices.ContainsFunc(dependencies[address], func(on gjson.Result) bool { return blocks[on.Str] })
		// The state does not say yet what a new instance depends on.
		_, isOld := dependencies[address]
		if unsure[address] || isReached || !isOld && len(blocks) > 0 {
			found[address] = true
		}
	}
	for name, change := range gjson.GetBytes(plan, "output_changes").Map() {
		if toApply && strings.Contains(change.Get("after").Raw, private) {
			found["output."+name] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), again
}

// holdsCode reports whether an archive of a directory has a module in it, whose files a trial edits.
func (r *Root) holdsCode(dir string) bool {
	return dir != "" && slices.ContainsFunc(r.modules, func(module string) bool {
		_, inside := rebase(module, files.From(r.dir, dir), "")
		return inside
	})
}

func eachResource(module gjson.Result, visit func(gjson.Result)) {
	for _, resource := range module.Get("resources").Array() {
		visit(resource)
	}
	for _, child := range module.Get("child_modules").Array() {
		eachResource(child, visit)
	}
}
