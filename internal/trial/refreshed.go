package trial

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// refreshed is what the first plan read from the live objects.
type refreshed struct {
	// state is nil if later plans must read them again.
	state []byte
	drift string
}

var encryptionBlock = parallel.Regexp(`\bencryption"?\s*:?\s*[{\[]`)

// refreshedBy takes the state from a saved plan, which is a zip archive unless it is encrypted.
func (r *Root) refreshedBy(plan Plan) *refreshed {
	archive, err := zip.NewReader(bytes.NewReader(plan.file), int64(len(plan.file)))
	// An object that is being imported is in that state already, so a later plan would not import it.
	imports := len(gjson.GetBytes(plan.JSON, "resource_changes.#.change.importing").Array()) > 0
	// This resource writes its file as it is refreshed.
	writes := gjson.GetBytes(plan.JSON, `resource_changes.#(type=="`+archiveType+`")#|#(mode=="managed")`).Exists()
	if err != nil || imports || writes || r.mayEncryptState() {
		return &refreshed{}
	}
	state, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return &refreshed{}
	}
	return &refreshed{state, gjson.GetBytes(plan.JSON, "resource_drift").Raw}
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
	if drift == "" {
		drift = "[]"
	}
	if own := gjson.GetBytes(plan, "resource_drift"); own.Exists() {
		return slices.Concat(plan[:own.Index], []byte(drift), plan[own.Index+len(own.Raw):])
	}
	return bytes.Replace(plan, []byte("{"), []byte(`{"resource_drift":`+drift+","), 1)
}
