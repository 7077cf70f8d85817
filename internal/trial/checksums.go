package trial

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
)

var checksumList = parallel.Regexp(`(?m)^\s*hashes\s*=\s*\[(?:"[^"]*"|[\s,])*\]`)

// skipChecksums is for a stand-in whose providers a plan of this run has just verified. Each command would read all
// of them again, and some are a gigabyte. The lock file keeps its versions.
func (r *Root) skipChecksums(s *standIn) error {
	path := filepath.Join(r.dir, files.LockName)
	lock, _ := os.ReadFile(s.at(path)) // A root need not have one.
	return s.put(path, checksumList().ReplaceAll(lock, nil))
}

// mayReadLock reports whether a value may come from the lock file. Its name need not be in the code, so this also
// looks at some parts of a saved plan, which hold the variables and the data sources.
func (r *Root) mayReadLock(parts ...[]byte) bool {
	readers := []string{files.LockName, "fileset", "templatefile", archiveType, `"external"`}
	return slices.ContainsFunc(readers, func(word string) bool {
		return r.mentions(word) ||
			slices.ContainsFunc(parts, func(part []byte) bool { return bytes.Contains(part, []byte(word)) })
	})
}
