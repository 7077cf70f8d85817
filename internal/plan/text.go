package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
)

// HasText reports whether the plans were read from their text, which shows too little to take protection away.
func (s *Set) HasText() bool { return s.Plans[0].File.Text != nil }

// What one plan's JSON proves could cost an instance that another's text does not show.
const mixedAdvice = "a plan's text shows less than JSON does, so the two cannot be judged together; " +
	"give all plans as JSON, or all as text"

// speaksForAll is false for a text that may lack some of its environment's changes.
func (p *Plan) speaksForAll() bool {
	text := p.File.Text
	return text == nil || p.elsewhere == nil && p.File.WhyUseless() == "" && !text.IsCut &&
		!slices.ContainsFunc(p.Instances, func(each *Instance) bool { return each.Text.IsCut })
}

// placeText is place for a plan's text, which people also paste where its source is not. Then its differences are
// only listed. IsAlone is false if its log has the plans of other units too.
func (s *Set) placeText(file *planfile.Plan, of *env.Environment, targets []string, isAlone bool) (err error) {
	base := env.At(".")
	if of != nil {
		base = of
	} else if len(targets) == 1 && files.Disk().IsDir(targets[0]) {
		base = env.At(targets[0])
	}
	unit := filepath.FromSlash(file.Text.Unit)
	switch dir := filepath.Join(base.Dir, unit); {
	case filepath.IsLocal(unit) && files.Disk().IsDir(dir) && (!isAlone || dir != base.Dir):
		if of == nil && base.Dir != "." {
			targets = nil
		}
		named := env.At(dir)
		if workspace := file.Text.Workspace; workspace != "" && workspace != env.DefaultWorkspace {
			named.Name, named.Workspace = named.Name+" ("+workspace+")", workspace
		}
		err = s.place(file, named, targets)
	case !isAlone:
		err = errOtherDirectory{"directory " + source.Quote(file.Text.Unit), base.Dir}
	case of == nil:
		err = s.placeAbove(file, targets)
	default:
		err = s.place(file, of, targets)
	}
	var elsewhere errOtherDirectory
	if !errors.As(err, &elsewhere) {
		return err
	}
	p, err := s.openRoot(file, base, nil)
	if err != nil {
		return err
	}
	p.elsewhere = &elsewhere
	s.fill(p)
	return nil
}

var errNoSource = errors.New("its source is not at hand")

// reportText says what a plan's text leaves out.
func (p *Plan) reportText() (out outcome.Messages) {
	text, at := p.File.Text, outcome.Place{File: p.File.Name}
	switch why := p.File.WhyUseless(); {
	case why != "":
		out.Report(at, outcome.Refuse("in "+cmp.Or(text.Unit, "one plan")+", "+why, ""))
	case p.elsewhere != nil && len(p.Instances) > 0:
		dir := p.elsewhere.dir
		if dir == "." {
			dir = "this directory"
		}
		out.Report(at, outcome.Refuse(fmt.Sprintf("%s has no %s, so the entries are only listed, and no source has "+
			"confirmed them", dir, p.elsewhere.missing),
			"run this, or a listed command, in the directory that was planned"))
	}
	if text.IsCut {
		out.Report(at, outcome.Refuse("the text is not the whole plan, so resources may be missing",
			"give all of it, down to the line that starts with \"Plan:\""))
	}
	for _, each := range p.Instances {
		at.Line, at.Column, at.Resource = each.Text.Line, 1, each.Address
		if each.Text.IsCut {
			out.Report(at,
				outcome.Refuse("its text is cut off, or has lines that are not a plan's, so it may differ in "+
					"more than is listed, and it gets no entry", "give all of its lines, as they were printed"))
		}
		if each.Text.Address == "" {
			out.Report(at,
				outcome.Refuse("the text does not say which module it lies in, so its entries are only listed",
					"give the line above it too, which starts with # and its address"))
		}
	}
	return out
}

// typed returns the resource or, without its source, one that knows only its type and provider.
func (i *Instance) typed() *config.Resource {
	if i.Resource != nil || i.Text == nil {
		return i.Resource
	}
	return &config.Resource{Module: i.Plan.tree.Root.Module.Module, Type: i.Type, Name: i.Name}
}

// IsInRepeatedModule reports whether a module call above the instance has count or for_each.
func (i *Instance) IsInRepeatedModule() bool { return strings.Contains(i.Module, "[") }
