package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// changes holds absolute paths.
type changes struct {
	touched []string
	// renamed holds the earlier path of each renamed file, by today's.
	renamed map[string]string
}

func (f *Commit) readChanges() (found changes, err error) {
	found.renamed = map[string]string{}
	if f.commit() == "" {
		return found, nil
	}
	text, err := Run(f.top, "diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", "--ignore-submodules", f.commit(), "--",
		"*.tf", "*.tofu", "*.tfvars", "*.hcl", "*.tf.json", "*.tofu.json", "*.tfvars.json")
	for words := strings.Split(text, "\x00"); len(words) > 2; words = words[2:] {
		path := filepath.Join(f.top, words[1])
		if found.touched = append(found.touched, path); words[0][0] == 'R' {
			renamed := filepath.Join(f.top, words[2])
			found.touched, found.renamed[renamed], words = append(found.touched, renamed), path, words[1:]
		}
	}
	return found, err
}

// Touched returns the files that have been edited, added or deleted since the commit.
func (f *Commit) Touched() ([]string, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if f.commit() == "" {
		args = append(args, "--cached")
	}
	var text string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { text, listErr = Run(f.top, args...) })
	found, err := f.changes()
	listing.Wait()
	touched := slices.Clone(found.touched)
	for name := range strings.SplitSeq(strings.TrimSuffix(text, "\x00"), "\x00") {
		touched = append(touched, filepath.Join(f.top, name))
	}
	return touched, cmp.Or(err, listErr)
}

// FormerPath returns where a file was before it was renamed, or "".
func (f *Commit) FormerPath(path string) (string, error) {
	if f.entryAt(path).name != "" {
		return "", nil
	}
	found, err := f.changes()
	return found.renamed[path], err
}
