package trial

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// refreshed is what the first plan read from the live objects.
type refreshed struct {
	// state is nil if later plans must read them again.
	state []byte
	drift string
	// repeatable is the first plan, if a later one with the same changes need not be shown.
	repeatable Plan
	upstream   upstream
	// keepsLock is set if later plans need the lock file as it is.
	keepsLock bool
}

var encryptionBlock = parallel.Regexp(`\bencryption"?\s*:?\s*[{\[]`)

// refreshedBy takes the state from a saved plan.
func (r *Root) refreshedBy(plan Plan) *refreshed {
	// An object that is being imported is in that state already, so a later plan would not import it.
	imports := len(gjson.GetBytes(plan.JSON, "resource_changes.#.change.importing").Array()) > 0
	// This resource writes its file as it is refreshed.
	writes := gjson.GetBytes(plan.JSON, `resource_changes.#(type=="`+archiveType+`")#|#(mode=="managed")`).Exists()
	if imports || writes || r.mayEncryptState() {
		return &refreshed{}
	}
	found := &refreshed{state: partOf(plan.file, "tfstate"), drift: gjson.GetBytes(plan.JSON, "resource_drift").Raw}
	found.upstream = upstreamIn(plan.JSON, found.state)
	found.keepsLock = r.mayReadLock(found.state, partOf(plan.file, "tfplan"))
	// Each plan has its own archives, and an action's condition can change where no instance does.
	if plan.JSON != nil && !r.mentions(archiveType) && !r.mentions("action_trigger") {
		found.repeatable = plan
	}
	return found
}

// partOf reads from a saved plan, which is a zip archive. It returns nil for one that is encrypted.
func partOf(file []byte, name string) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil
	}
	part, err := fs.ReadFile(archive, name)
	if err != nil {
		return nil
	}
	return part
}

// mayEncryptState matters because OpenTofu would then refuse a plain state.
func (r *Root) mayEncryptState() bool {
	for path, text := range r.code {
		if filepath.Dir(path) == r.dir && encryptionBlock().Match(text) {
			return true
		}
	}
	return r.cli.env.get("TF_ENCRYPTION") != ""
}

// editsProvider matters because a provider's setting, such as ignore_labels, acts as the objects are read.
func editsProvider(changed map[string][]byte) bool {
	providersIn := func(path string, text []byte) (joined []byte) {
		blocks, _ := source.Blocks(path, text) // The plan reports a fault.
		for _, block := range blocks {
			if block.Type == "provider" {
				joined = append(joined, block.Text...)
			}
		}
		return joined
	}
	for path, text := range changed {
		before, _ := os.ReadFile(path) // A new file has none.
		if !bytes.Equal(providersIn(path, before), providersIn(path, text)) {
			return true
		}
	}
	return false
}

// useState writes a state to a file, and gives the stand-in the local backend, which alone heeds -state.
func (r *Root) useState(s *standIn, file string, state []byte) error {
	record, err := r.backend, os.WriteFile(file, state, 0o600)
	if record.kind() != "local" {
		record = []byte(`{"version": 3, "backend": {"type": "local", "config": {}}}`)
		// Overrides apply in the order of their names.
		last := filepath.Join(r.dir, "~tfignore_override.tf")
		err = errors.Join(err, s.put(last, []byte("terraform {\n  backend \"local\" {}\n}\n")))
	}
	return errors.Join(err, s.put(r.recordPath(), record))
}

// withDrift gives a plan that made no refresh the drift of the one that did, so that it has saved values too.
func withDrift(plan []byte, drift string) []byte {
	return withList(plan, "resource_drift", cmp.Or(drift, "[]"))
}
