package lint

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// misplaced is an argument or block that was meant as a resource's list and is not one.
type misplaced struct {
	at hcl.Range
	outcome.Remark
}

func findMisplacedLists(c *checker) (problems []problem, errs []error) {
	for _, block := range c.declarations {
		// Parts of the words also find most misspellings, and spare other blocks the parse.
		if !c.module.IsTarget(block.File) || block.Type == "locals" ||
			!block.Mentions(ignoreChanges) &&
				(!block.Mentions("lifecycle") || !block.Mentions("gnor") && !block.Mentions("hang")) {
			continue
		}
		address := block.Address()
		if block.Type == "resource" && len(block.Labels) == 2 {
			if address = block.Local().String(); !c.module.Selects(block.Labels[0], block.Labels[1]) {
				continue
			}
		}
		body, err := block.Outline()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		for _, found := range misplacedIn(c.module.Module, block, body) {
			problems = append(problems, problem{address: address, block: block, at: found.at, Remark: found.Remark,
				entry: string(found.at.SliceBytes(block.File.Source()))})
		}
	}
	return problems, errs
}

func misplacedIn(m *env.Module, block config.Declaration, body hcl.Body) (found []misplaced) {
	if block.Type == "resource" {
		if native, ok := body.(*hclsyntax.Body); ok && len(block.Labels) == 2 {
			r := m.ResourceOf(block)
			candidates, _ := r.Candidates()
			return misplacedInResource(native, nil, len(candidates) > 0 &&
				candidates[0].Node.Fields[ignoreChanges] == nil)
		}
		return nil
	}
	bodies := []hcl.Body{}
	for _, lifecycle := range source.Nested(body, "lifecycle", 0) {
		bodies = append(bodies, lifecycle.Body)
	}
	if block.Type == "lifecycle" {
		bodies = append(bodies, body)
	}
	for _, lifecycle := range bodies {
		if expr := source.Argument(lifecycle, ignoreChanges); expr != nil {
			remark := outcome.Remark{Text: "only a resource can have ignore_changes, and this is a " + block.Type +
				" block"}
			switch block.Type {
			case "module":
				remark.Advice = "put the entry on the resource inside the module; " +
					"tfignore add --modules reaches an installed one"
			case "lifecycle":
				remark.Text, remark.Advice = "this lifecycle block stands outside of any resource",
					"move it inside the resource"
			}
			found = append(found, misplaced{expr.Range(), remark})
		}
	}
	return found
}

// misplacedInResource looks through the body that some nested block types lead to.
// Without a schema, ignore_changes may be an argument of the provider's.
func misplacedInResource(body *hclsyntax.Body, parents []string, providerLacksIt bool) (found []misplaced) {
	const advice = "write lifecycle { ignore_changes = [ … ] } directly inside the resource"
	report := func(at hcl.Range, text string) {
		found = append(found, misplaced{at, outcome.Remark{Text: text, Advice: advice}})
	}
	isLifecycle := slices.Equal(parents, []string{"lifecycle"})
	resemblesLifecycle := len(parents) > 0 && len(source.Nearest(parents[len(parents)-1], []string{"lifecycle"})) > 0
	for name, attribute := range body.Attributes {
		switch {
		case isLifecycle && name != ignoreChanges && (strings.HasPrefix(strings.ToLower(name), "ignor") ||
			len(source.Nearest(name, []string{ignoreChanges})) > 0):
			report(attribute.NameRange, "lifecycle has no argument "+name+"; did you mean ignore_changes?")
		case !isLifecycle && name == ignoreChanges && (providerLacksIt || resemblesLifecycle):
			report(attribute.NameRange,
				"Terraform rejects ignore_changes anywhere but in the resource's own lifecycle block")
		}
	}
	for _, block := range body.Blocks {
		switch {
		case block.Type == ignoreChanges && (isLifecycle || providerLacksIt):
			report(block.TypeRange, "ignore_changes is an argument, not a block")
		case len(parents) == 0 && len(block.Labels) > 0 &&
			(block.Type == "lifecycle" || block.Labels[0] == "lifecycle"):
			// Reading the list reports a lifecycle block that is dynamic or has a label.
		default:
			found = append(found, misplacedInResource(block.Body, append(slices.Clip(parents), block.Type),
				providerLacksIt)...)
		}
	}
	return found
}
