package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// Open returns what the working tree is to be compared with: the commit at which its history and that of a revision
// part. While a merge is under way, HEAD stands for each of its parents. Close them afterwards.
// Given some paths, git looks only at those and at the tracked files beside them, and all else counts as unchanged.
func Open(ctx context.Context, top, revision string, only ...string) (commits []*Commit, err error) {
	if strings.HasPrefix(revision, "-") || strings.ContainsFunc(revision, unicode.IsControl) ||
		strings.Contains(revision, "..") {
		return nil, fmt.Errorf("--since takes one revision, such as HEAD or origin/main, and %q is none", revision)
	}
	in := checkout{ctx, top}
	objects, err := startReader(in)
	if err != nil {
		return nil, err
	}
	ids, err := findCommits(in, objects, revision)
	for i := 0; err == nil && i < len(ids); i++ {
		commits = append(commits, newCommit(in, ids[i], objects))
		err = commits[i].readChanges(only)
	}
	if err != nil {
		objects.close()
		return nil, err
	}
	return commits, nil
}

const fetchAdvice = "run git fetch --unshallow, or set fetch-depth: 0 in GitHub Actions"

// findCommits returns "" for the commit before a repository's first.
func findCommits(in checkout, objects *objectReader, revision string) ([]string, error) {
	isShallow := func() bool {
		answer, _ := in.run("rev-parse", "--is-shallow-repository") // a failure leaves the other advice
		return strings.TrimSpace(answer) == "true"
	}
	id, _, err := objects.read(revision + "^{commit}")
	switch {
	case err != nil:
		return nil, err
	case revision == "HEAD":
		return append([]string{id}, mergedHeads(objects)...), nil
	case id == "" && isShallow():
		return nil, fmt.Errorf("this shallow clone lacks the revision %s; %s", revision, fetchAdvice)
	case id == "":
		return nil, fmt.Errorf("git knows no revision %s; check the spelling, or fetch it first", revision)
	}
	// What the other branch has gained since would look like an edit that takes it back.
	shared, err := in.run(append([]string{"merge-base", id, "HEAD"}, mergedHeads(objects)...)...)
	switch {
	case err == nil:
		return []string{strings.TrimSpace(shared)}, nil
	case isShallow():
		return nil, fmt.Errorf("this shallow clone lacks the commit at which %s and HEAD part; %s", revision,
			fetchAdvice)
	}
	return nil,
		errors.New(revision + " and HEAD have no commit in common; name a revision that this branch starts from")
}

// mergedHeads returns the commits that are being merged into HEAD. A merge that has not stopped tells its hooks
// through the environment alone.
func mergedHeads(objects *objectReader) (ids []string) {
	names := []string{"MERGE_HEAD"}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if id, isHead := strings.CutPrefix(name, "GITHEAD_"); isHead && !strings.ContainsFunc(id, unicode.IsSpace) {
			names = append(names, id)
		}
	}
	for _, name := range names {
		if id, _, _ := objects.read(name + "^{commit}"); id != "" && !slices.Contains(ids, id) { // Err reports it
			ids = append(ids, id)
		}
	}
	return ids
}

func words(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

var literalGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// pathspecs names some files and, since a deleted file has no name to give, all that lie beside them. To look for
// untracked files by the second would take git through every directory below.
func (c *Commit) pathspecs(paths []string) (own, beside []string) {
	for _, path := range paths {
		if name, isInside := files.Below(path, c.top); isInside {
			dir, _ := filepath.Split(name)
			own = append(own, ":(literal)"+filepath.ToSlash(name))
			beside = append(beside, ":(glob)"+literalGlob.Replace(filepath.ToSlash(dir))+"*")
		}
	}
	return own, slices.Compact(beside)
}

func (c *Commit) readChanges(only []string) error {
	own, beside := c.pathspecs(only)
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if c.id == "" {
		args = append(args, "--cached")
	}
	var untracked, differences string
	var listErr, diffErr error
	var listing sync.WaitGroup
	listing.Go(func() { untracked, listErr = c.run(append(args, own...)...) })
	if c.id != "" {
		differences, diffErr = c.run(append([]string{"diff", "--raw", "-z", "--no-abbrev", "--no-renames",
			"--no-ext-diff", "--ignore-submodules=dirty", c.id, "--"}, beside...)...)
	}
	listing.Wait()
	if err := cmp.Or(diffErr, listErr); err != nil {
		return fmt.Errorf("git cannot tell what has changed: %w", err)
	}
	for _, name := range words(untracked) {
		if !strings.HasSuffix(name, "/") { // that is a repository of its own
			c.Untracked, c.hasOtherFiles = append(c.Untracked, filepath.Join(c.top, name)), true
			c.note(filepath.Join(c.top, name), entry{})
		}
	}
	diff := parseDiff(differences)
	touched := c.onlyTouched(diff)
	for _, d := range diff {
		path := filepath.Join(c.top, d.name)
		c.hasOtherFiles = c.hasOtherFiles || d.kind != "M"
		c.hasChangedLinks = c.hasChangedLinks || d.oldMode == linkMode || d.mode == linkMode
		switch {
		case touched[d.name]:
		case d.oldMode == submoduleMode || d.mode == submoduleMode:
			c.Submodules = append(c.Submodules, path)
		case strings.Trim(d.oldMode, "0") == "":
			c.note(path, entry{})
		default:
			c.note(path, entry{filepath.Base(path), d.oldMode, d.oldID})
		}
	}
	// A file that was taken out of the index is not new.
	c.Untracked = slices.DeleteFunc(c.Untracked, func(path string) bool { return c.changed[path].exists() })
	return nil
}

// difference is one record of a raw diff.
type difference struct{ oldMode, mode, oldID, id, kind, name string }

func parseDiff(output string) (diff []difference) {
	for record := range slices.Chunk(words(output), 2) {
		fields := strings.Fields(record[0][1:])
		diff = append(diff, difference{fields[0], fields[1], fields[2], fields[3], fields[4], record[1]})
	}
	return diff
}

// onlyTouched names the files in a diff that have a new time and their old text. Git would leave them out only
// if it may rewrite its index too, under a lock that can fail the user's own command.
func (c *Commit) onlyTouched(diff []difference) map[string]bool {
	diff = lists.Filter(diff, func(d difference) bool {
		info, err := os.Lstat(filepath.Join(c.top, d.name))
		return d.oldMode == d.mode && strings.Trim(d.id, "0") == "" && !strings.ContainsAny(d.name, "\"\r\n") &&
			err == nil && info.Mode().IsRegular() && info.Size() <= source.MaxBytes
	})
	if diff == nil {
		return nil
	}
	names := strings.Join(lists.Map(diff, func(d difference) string { return d.name + "\n" }), "")
	// A file without an answer counts as changed.
	output, _ := c.feed(strings.NewReader(names), "hash-object", "--stdin-paths")
	touched := map[string]bool{}
	for i, id := range strings.Fields(output) {
		touched[diff[i].name] = id == diff[i].oldID
	}
	return touched
}

// readRenames returns the earlier path of each renamed file that holds code or variables, by today's.
func (c *Commit) readRenames() map[string]string {
	renamed := map[string]string{}
	if c.id == "" {
		return renamed
	}
	// Past its default limit, git would stop looking for renames.
	output, err := c.run("diff", "--name-status", "-z", "--find-renames", "-l0", "--diff-filter=R",
		"--no-ext-diff", "--ignore-submodules", c.id, "--",
		"*.tf", "*.tofu", "*.tfvars", "*.hcl", "*.tf.json", "*.tofu.json", "*.tfvars.json", "*.hcl.json")
	for rest := words(output); len(rest) >= 3; rest = rest[3:] {
		renamed[filepath.Join(c.top, rest[2])] = filepath.Join(c.top, rest[1])
	}
	if err != nil {
		c.objects.fail(fmt.Errorf("git cannot tell what was renamed: %w", err))
	}
	return renamed
}

// FormerPath returns where a file was before it was renamed, or "".
func (c *Commit) FormerPath(path string) string {
	if then, isChanged := c.changed[path]; !isChanged || then.exists() {
		return ""
	}
	return c.renames()[path]
}

// readFiltered returns the changed files that git stores in another form than it checks out, as git-crypt and LFS do.
func (c *Commit) readFiltered() map[string]bool {
	output, err := c.feed(strings.NewReader(strings.Join(c.Changed(), "\x00")), "check-attr", "-z", "--stdin",
		"filter", "working-tree-encoding")
	if err != nil {
		c.objects.fail(fmt.Errorf("git cannot tell which files have a filter: %w", err))
	}
	filtered := map[string]bool{}
	for rest := strings.Split(output, "\x00"); len(rest) >= 3; rest = rest[3:] {
		filtered[rest[0]] = filtered[rest[0]] || rest[2] != "unspecified" && rest[2] != "unset"
	}
	return filtered
}
