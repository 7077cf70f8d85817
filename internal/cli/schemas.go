package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/schema"
)

func (run *invocation) schemas() error {
	asJSON, err := run.wantsJSON()
	if err != nil {
		return err
	}
	var providers []*schema.Provider
	switch {
	case len(run.args) == 1 && run.args[0] == "list":
		catalog, err := run.catalog()
		if err != nil {
			return err
		}
		providers = catalog.Providers()
	case len(run.args) > 0 && len(run.args) <= 2 && run.args[0] == "pull":
		run.args = run.args[1:]
		if providers, err = run.pull(run.targets()[0]); err != nil {
			return err
		}
	default:
		return usage("give list, or pull and at most one directory")
	}
	type schemaJSON struct {
		Provider string `json:"provider"`
		Version  string `json:"version"`
		Origin   string `json:"origin"`
	}
	listed := []schemaJSON{}
	for _, provider := range providers {
		listed = append(listed, schemaJSON{provider.Source, provider.Version, provider.Origin})
	}
	if asJSON {
		run.print(report.JSON(map[string][]schemaJSON{"schemas": listed}))
	} else {
		run.print(table(listed, func(s schemaJSON) []string { return []string{s.Provider, s.Version, s.Origin} }))
	}
	return nil
}

func (run *invocation) pull(dir string) ([]*schema.Provider, error) {
	cache := cacheDir()
	if cache == "" {
		return nil, errors.New("there is no cache directory; set TFIGNORE_CACHE_DIR or HOME")
	}
	run.startProgress(func() string { return "asking the providers for their schemas" })
	providers, err := trial.Pull(run.ctx, dir, run.binary, cache)
	run.stopProgress()
	if err == nil {
		run.tell(fmt.Sprintf("tfignore: stored %s in %s\n", report.Count(len(providers), "schema"), cache))
	}
	return providers, err
}

// The five built-in providers together have 32 MiB and 1.4 million keys.
const (
	maxSchemaBytes = 96 << 20
	maxSchemaKeys  = 3_000_000
)

// cacheDir returns "" if the user has no home to keep a cache in.
func cacheDir() string {
	if dir := os.Getenv("TFIGNORE_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "tfignore")
	}
	return ""
}

func (run *invocation) catalog(given ...*schema.Provider) (*schema.Catalog, error) {
	for _, name := range run.schemaFiles {
		data, err := untilInterrupted(run.ctx, func() ([]byte, error) {
			return source.ReadArgument(name, maxSchemaBytes)
		})
		if err != nil {
			return nil, err
		}
		if bytes.Count(data, []byte(":")) > maxSchemaKeys {
			return nil, &source.Error{File: name, Text: fmt.Sprintf("past the limit of %d keys; "+
				"dump fewer providers, or use tfignore schema pull", maxSchemaKeys)}
		}
		providers, err := schema.ReadJSON(data)
		if err != nil {
			return nil,
				&source.Error{File: name, Text: err.Error() + "; make one with: terraform providers schema -json"}
		}
		given = append(given, providers...)
	}
	return schema.NewCatalog(cacheDir(), given...), nil
}
