package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tfignore/tfignore/internal/source"
)

// Open returns what the working tree is to be compared with: the commit at which its history and that of a revision
// part. While a merge is under way, HEAD stands for each of its parents. Close them afterwards.
func Open(top, revision string) (commits []*Commit, err error) {
	if strings.HasPrefix(revision, "-") || strings.ContainsFunc(revision, unicode.IsControl) ||
		strings.Contains(revision, "..") {
		return nil, fmt.Errorf("--since takes one revision, such as HEAD or origin/main, and %q is none", revision)
	}
	objects, err := startReader(top)
	if err != nil {
		return nil, err
	}
	ids, err := findCommits(top, objects, revision)
	for i := 0; err == nil && i < len(ids); i++ {
		commits = append(commits, newCommit(top, ids[i], objects))
		err = commits[i].readChanges()
	}
	if err != nil {
		objects.close()
		return nil, err
	}
	return commits, nil
}

const fetchAdvice = "run git fetch --unshallow, or set fetch-depth: 0 in GitHub Actions"

// findCommits returns "" for the commit before a repository's first.
func findCommits(top string, objects *objectReader, revision string) ([]string, error) {
	isShallow := func() bool {
		answer, _ := Run(top, "rev-parse", "--is-shallow-repository") // a failure leaves the other advice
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
	shared, err := Run(top, append([]string{"merge-base", id, "HEAD"}, mergedHeads(objects)...)...)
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

func (c *Commit) readChanges() error {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if c.id == "" {
		args = append(args, "--cached")
	}
	var untracked, differences string
	var listErr, diffErr error
	var listing sync.WaitGroup
	listing.Go(func() { untracked, listErr = Run(c.top, args...) })
	if c.id != "" {
		differences, diffErr = Run(c.top, "diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff",
			"--ignore-submodules=dirty", c.id, "--")
	}
	listing.Wait()
	for _, name := range words(untracked) {
		if !strings.HasSuffix(name, "/") { // that is a repository of its own
			c.note(filepath.Join(c.top, name), entry{})
			c.hasOtherFiles = true
		}
	}
	touched := c.onlyTouched(words(differences))
	for rest := words(differences); len(rest) >= 2; rest = rest[2:] {
		// The fields are the old and the new mode, the old and the new object, and the kind of change.
		fields, path := strings.Fields(rest[0][1:]), filepath.Join(c.top, rest[1])
		c.hasOtherFiles = c.hasOtherFiles || fields[4] != "M"
		c.hasChangedLinks = c.hasChangedLinks || slices.Contains(fields[:2], linkMode)
		switch {
		case touched[rest[1]]:
		case fields[0] == submoduleMode || fields[1] == submoduleMode:
			c.Submodules = append(c.Submodules, path)
		case strings.Trim(fields[0], "0") == "":
			c.note(path, entry{})
		default:
			c.note(path, entry{name: filepath.Base(path), mode: fields[0], id: fields[2]})
		}
	}
	for _, name := range words(untracked) {
		if then, isNoted := c.changed[filepath.Join(c.top, name)]; isNoted && !then.exists() {
			c.Untracked = append(c.Untracked, filepath.Join(c.top, name))
		}
	}
	if err := cmp.Or(diffErr, listErr); err != nil {
		return fmt.Errorf("git cannot tell what has changed: %w", err)
	}
	return nil
}

// onlyTouched names the files in a raw diff that have a new time and their old text. Git would leave them out only
// if it may rewrite its index too, under a lock that can fail the user's own command.
func (c *Commit) onlyTouched(diff []string) map[string]bool {
	var names, ids []string
	for ; len(diff) >= 2; diff = diff[2:] {
		fields := strings.Fields(diff[0][1:])
		info, err := os.Lstat(filepath.Join(c.top, diff[1]))
		if fields[0] == fields[1] && strings.Trim(fields[3], "0") == "" && !strings.ContainsAny(diff[1], "\"\r\n") &&
			err == nil && info.Mode().IsRegular() && info.Size() <= source.MaxBytes {
			names, ids = append(names, diff[1]), append(ids, fields[2])
		}
	}
	if names == nil {
		return nil
	}
	command := Command(c.top, "hash-object", "--stdin-paths")
	command.Stdin = strings.NewReader(strings.Join(names, "\n") + "\n")
	output, _ := command.Output() // a file without an answer counts as changed
	touched := map[string]bool{}
	for i, id := range strings.Fields(string(output)) {
		touched[names[i]] = id == ids[i]
	}
	return touched
}

// readRenames returns the earlier path of each renamed file that holds code or variables, by today's.
func (c *Commit) readRenames() (map[string]string, error) {
	renamed := map[string]string{}
	if c.id == "" {
		return renamed, nil
	}
	// Past its default limit, git would stop looking for renames.
	output, err := Run(c.top, "diff", "--name-status", "-z", "--find-renames", "-l0", "--diff-filter=R",
		"--no-ext-diff", "--ignore-submodules", c.id, "--",
		"*.tf", "*.tofu", "*.tfvars", "*.hcl", "*.tf.json", "*.tofu.json", "*.tfvars.json", "*.hcl.json")
	for rest := words(output); len(rest) >= 3; rest = rest[3:] {
		renamed[filepath.Join(c.top, rest[2])] = filepath.Join(c.top, rest[1])
	}
	if err != nil {
		c.objects.fail(fmt.Errorf("git cannot tell what was renamed: %w", err))
	}
	return renamed, err
}

// FormerPath returns where a file was before it was renamed, or "".
func (c *Commit) FormerPath(path string) string {
	if then, isChanged := c.changed[path]; !isChanged || then.exists() {
		return ""
	}
	renamed, _ := c.renames() // Err reports it
	return renamed[path]
}

// readFiltered returns the changed files that git stores in another form than it checks out, as git-crypt and LFS do.
func (c *Commit) readFiltered() map[string]bool {
	command := Command(c.top, "check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
	command.Stdin = strings.NewReader(strings.Join(c.Changed(), "\x00"))
	output, err := command.Output()
	if err != nil {
		c.objects.fail(fmt.Errorf("git cannot tell which files have a filter: %w", err))
	}
	filtered := map[string]bool{}
	for rest := strings.Split(string(output), "\x00"); len(rest) >= 3; rest = rest[3:] {
		filtered[rest[0]] = filtered[rest[0]] || rest[2] != "unspecified" && rest[2] != "unset"
	}
	return filtered
}
