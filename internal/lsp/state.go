package lsp

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// state is all that the editor has told the server.
type state struct {
	catalog func() (*schema.Catalog, error)
	disk    files.FS
	editor  abilities
	folders []folder
	open    map[string]*document // by URI
}

// rootOf returns the directory in which a user would check a file. The server's own may be anywhere.
func (s state) rootOf(d *document) string {
	root := files.RepositoryOf(d.path)
	for _, folder := range s.folders {
		if path := pathOf(folder.URI); root == "" && path != "" && files.Within(d.path, resolved(path)) {
			root = resolved(path)
		}
	}
	return cmp.Or(root, filepath.Dir(d.path))
}

// workspace starts a run on a document, with every other open text laid over the disk too.
func (s state) workspace(ctx context.Context, d *document, resources ...string) (*workspace.Workspace, error) {
	catalog, err := s.catalog()
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	for _, other := range s.open {
		texts[other.target] = other.text
	}
	// Through a link, one file may be open twice. Each name then keeps its own text, where it can.
	texts[d.target] = d.text
	for _, other := range s.open {
		if other.path != d.path && !bytes.Equal(texts[other.target], other.text) {
			texts[other.path] = other.text
		}
	}
	if !bytes.Equal(texts[d.target], d.text) {
		texts[d.path] = d.text
	}
	return workspace.NewIn(s.rootOf(d), workspace.Options{Catalog: catalog,
		FS:       files.WithBuffers(stoppable{s.disk, ctx}, texts),
		Selector: policy.Selector{Resources: resources}}), nil
}

func namesOf(w *workspace.Workspace, documents ...*document) []string {
	return lists.Map(documents, func(d *document) string { return w.Repository.Display(d.path) })
}

// stoppable reads no more once its context has ended, so that a search of the repository ends too.
type stoppable struct {
	files.FS
	ctx context.Context
}

func (s stoppable) ReadDir(path string) ([]fs.DirEntry, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	return s.FS.ReadDir(path)
}

func (s stoppable) ReadFile(path string, limit int64) ([]byte, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	return s.FS.ReadFile(path, limit)
}

// Resolve is asked about each file that could not be read, and costs more than reading it.
func (s stoppable) Resolve(path string) (string, error) {
	if err := s.ctx.Err(); err != nil {
		return "", err
	}
	return s.FS.Resolve(path)
}

// visitResource calls visit if an offset lies in a resource that loads. It does not search the repository.
func (s state) visitResource(ctx context.Context, d *document, offset int,
	visit func(*workspace.Module, *config.Resource, *config.Part),
) error {
	w, err := s.workspace(ctx, d)
	if err != nil {
		return err
	}
	w.Repository.Hurried = true
	isHere := func(p *config.Part) bool { return p.File.Path == d.path && p.Range.ContainsOffset(offset) }
	// What keeps a file from being read is among its diagnostics.
	_, _ = w.Run(ctx, namesOf(w, d), func(m *workspace.Module) (none edit.Draft) {
		blocks, _ := m.Find("resource", "resource")
		for _, r := range m.Resources(blocks) {
			if i := slices.IndexFunc(r.Parts, isHere); i >= 0 && r.Load() == nil {
				visit(m, r, r.Parts[i])
				break
			}
		}
		return none
	})
	return nil
}
