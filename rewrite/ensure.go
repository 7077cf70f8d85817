package rewrite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/schema"
)

// Request asks for one entry on one resource of a file.
type Request struct {
	// Resource is type.name, and Schema describes its type.
	Resource string
	Schema   *schema.Node
	// Entry is read as leniently as on the command line.
	Entry   string
	Comment string
	// Narrow lets the entry replace a broader one.
	Narrow bool
	Mode
}

// Ensure returns src with the entry covered, inserted or narrowed, and says which.
// The result is verified as [List.Edit] describes. Ensure sees one file and one
// schema, so it knows nothing of override files, nor of what a provider does
// beyond its schema.
func Ensure(src []byte, request Request) ([]byte, []Result, error) {
	pattern, err := schema.ParsePattern(request.Entry)
	switch {
	case err != nil:
		return nil, nil, err
	case request.Schema == nil:
		return nil, nil, fmt.Errorf("there is no schema for %s", request.Resource)
	case len(pattern.Names()) == 0:
		return nil, nil, errors.New("all hides every change, your own too; name a field")
	}
	resource, err := findResource(src, request.Resource)
	if err != nil {
		return nil, nil, err
	}
	resolution, problem := request.Schema.Resolve(pattern, resource.Body)
	if problem != nil {
		return nil, nil, problem
	}
	wants := lists.Map(resolution.Paths, func(p schema.Path) Want { return Want{p, request.Comment, request.Narrow} })
	list, err := ReadList(src, resource.Body)
	if err != nil {
		return nil, nil, err
	}
	judge := func(path schema.Path) schema.Verdict { return request.Schema.Check(path, resource.Body) }
	results, err := list.Ensure(judge, request.Mode, wants...)
	if err != nil {
		return nil, nil, err
	}
	edit, err := list.Edit(src, resource)
	if err != nil {
		return nil, nil, err
	}
	if splice.NewNeighbours(src).MisalignedBy(edit.Start, edit.End, edit.Text) {
		return nil, nil, errors.New(
			"terraform fmt lines up the comment after this block with its neighbours, and the edit would move them")
	}
	edited, err := Apply(src, edit)
	return edited, results, err
}

func findResource(src []byte, address string) (*hclsyntax.Block, error) {
	body, err := source.Parse("source", src)
	if err != nil {
		return nil, err
	}
	for _, block := range body.(*hclsyntax.Body).Blocks {
		if block.Type == "resource" && strings.Join(block.Labels, ".") == address {
			return block, nil
		}
	}
	return nil, fmt.Errorf("the source has no resource %s", address)
}
