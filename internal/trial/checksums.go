package trial

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
)

var checksumList = parallel.Regexp(`(?m)^\s*hashes\s*=\s*\[(?:"[^"]*"|[\s,])*\]`)

// skipChecksums is for a stand-in whose providers a plan of this run has just verified. Each command would read all
// of them again, and some are a gigabyte. The lock file keeps its versions, and stays whole if the code may read it.
func (r *Root) skipChecksums(s *standIn) error {
	path := filepath.Join(r.dir, files.LockName)
	lock, _ := os.ReadFile(s.at(path)) // A root need not have one.
	readers := []string{files.LockName, "fileset", archiveType, `"external"`}
	if !checksumList().Match(lock) || slices.ContainsFunc(readers, r.mentions) {
		return nil
	}
	return s.put(path, checksumList().ReplaceAll(lock, nil))
}
