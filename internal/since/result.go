package since

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Result is what a comparison has found, and what it could not look at.
type Result struct {
	// Edits holds each edited place once for each entry and value, by file and position.
	Edits  []Edit
	Moves  []Move
	CutOff []CutOff
	Skips  []Skip
}

// Edit is a change to a value under an entry.
type Edit struct {
	Resource *config.Resource
	Module   *env.Module
	Entry    rewrite.Entry
	// Address names the resource, with the calls to it unless the edit is in its own module. What names the value.
	Address, What string
	// Doubt says why the edit may be none, or may be applied after all. It is "" if the entry is certain to stop it.
	Doubt string
	Place Place
	// Trail holds the expressions that the value passes through, and Calls the module blocks.
	Trail []hcl.Range
	Calls []config.Declaration
	// Environments names those that it holds for. Once applies the edit in the first, and has no name if none can.
	Environments []string
	Once         outcome.Command
	// Unnamed counts the further instances there, for which the command has no room.
	Unnamed int

	instance string
	// isInLayer is set if the environment is a variable file that may lie beneath those of the real ones.
	isInLayer bool
	// isConditional is set if the source does not tell whether the instance exists.
	isConditional bool
}

// Move is a position in an entry that now holds an element of another name.
type Move struct {
	Resource *config.Resource
	Entry    schema.Path
	// Step is where the position stands in the entry. Was and Is name the elements of its list.
	Step    int
	Was, Is []string
	Doubt   string
}

// CutOff is an environment that took too much work to compare in full.
type CutOff struct {
	Environment *env.Environment
	Module      *env.Module
}

// Skip is an edit that leads into code which is not at hand.
type Skip struct {
	outcome.Remark
	at string
}

func (r *Result) skip(at, text, advice string) {
	r.Skips = append(r.Skips, Skip{outcome.Remark{Text: text, Advice: advice}, at})
}

func (r *Result) merge(other Result) {
	r.Edits, r.Moves = append(r.Edits, other.Edits...), append(r.Moves, other.Moves...)
	r.CutOff, r.Skips = append(r.CutOff, other.CutOff...), append(r.Skips, other.Skips...)
}

// editKey tells edits apart. Each use fills in the parts that matter to it.
type editKey struct {
	entry, place   hcl.Range
	instance, what string
}

// agreeOn joins the results of several readings of one environment. Only what all of them are certain of stays so.
func agreeOn(readings []Result, doubt string) (agreed Result) {
	keyOf := func(e Edit) editKey { return editKey{entry: e.Entry.Range, instance: e.instance, what: e.What} }
	certain := map[editKey]int{}
	for _, reading := range readings {
		for _, edit := range reading.Edits {
			if edit.Doubt == "" {
				certain[keyOf(edit)]++
			}
		}
		agreed.merge(reading)
	}
	for i, edit := range agreed.Edits {
		if certain[keyOf(edit)] < len(readings) {
			agreed.Edits[i].Doubt = cmp.Or(edit.Doubt, doubt)
		}
	}
	return agreed
}

// keepShared drops what another parent of a merge does not have too.
func (r *Result) keepShared(other Result) {
	keyOf := func(e Edit, environment string) editKey {
		return editKey{entry: e.Entry.Range, what: e.What + " " + environment}
	}
	isShared, hasMoved := map[editKey]bool{}, map[[2]string]bool{}
	for _, edit := range other.Edits {
		for _, environment := range edit.Environments {
			isShared[keyOf(edit, environment)] = true
		}
	}
	for _, move := range other.Moves {
		hasMoved[move.key()] = true
	}
	r.Edits = slices.DeleteFunc(r.Edits, func(e Edit) bool { return !isShared[keyOf(e, e.Environments[0])] })
	r.Moves = slices.DeleteFunc(r.Moves, func(m Move) bool { return !hasMoved[m.key()] })
	r.Skips = slices.DeleteFunc(r.Skips, func(s Skip) bool { return !slices.Contains(other.Skips, s) })
}

func (m Move) key() [2]string { return moveKey(m.Resource, m.Entry) }

func moveKey(r *config.Resource, entry schema.Path) [2]string {
	return [2]string{r.Parts[0].File.Path, r.Local().String() + " " + entry.String()}
}

// MoveFinder returns a function that finds the move of a resource's entry, or nil.
func (r *Result) MoveFinder() func(*config.Resource, schema.Path) *Move {
	moves := map[[2]string]*Move{}
	for i, move := range r.Moves {
		if known := moves[move.key()]; known == nil || known.Doubt != "" {
			moves[move.key()] = &r.Moves[i]
		}
	}
	return func(r *config.Resource, entry schema.Path) *Move { return moves[moveKey(r, entry)] }
}

// finish folds the instances and the environments that one edit reaches.
func (r *Result) finish() {
	keyOf := func(e Edit) editKey { return editKey{entry: e.Entry.Range, place: e.Place.Range, what: e.Once.Entry} }
	groups := lists.GroupBy(r.Edits, keyOf)
	r.Edits = nil
	for _, same := range groups {
		r.Edits = append(r.Edits, fold(same))
	}
	slices.SortStableFunc(r.Edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Place.Filename, b.Place.Filename), a.Place.Start.Byte-b.Place.Start.Byte)
	})
	r.Skips = lists.Distinct(r.Skips)
	r.CutOff = slices.CompactFunc(r.CutOff, func(a, b CutOff) bool { return a.Environment.Name == b.Environment.Name })
}

// maxNamed bounds the instances in one command. An address without keys would take in those that are not edited.
const maxNamed = 8

func fold(edits []Edit) Edit {
	keep := func(isWanted func(Edit) bool) {
		if slices.ContainsFunc(edits, isWanted) {
			edits = slices.DeleteFunc(edits, func(e Edit) bool { return !isWanted(e) })
		}
	}
	// What is certain in a shared file holds for the environments above it, and those are the ones to name.
	isCertain := slices.ContainsFunc(edits, func(e Edit) bool { return e.Doubt == "" })
	keep(func(e Edit) bool { return !e.isInLayer })
	keep(func(e Edit) bool { return e.Doubt == "" })
	folded := edits[0]
	if folded.Environments = nil; isCertain {
		folded.Doubt = ""
	}
	isNamed := map[string]bool{folded.Once.Resource: true}
	for _, edit := range edits {
		folded.Environments = append(folded.Environments, edit.Environments...)
		if address := edit.Once.Resource; edit.Environments[0] == folded.Environments[0] && !isNamed[address] {
			if isNamed[address] = true; len(isNamed) <= maxNamed {
				folded.Once.Flags = append(slices.Clip(folded.Once.Flags), "-r", address)
			}
		}
	}
	folded.Unnamed = max(len(isNamed)-maxNamed, 0)
	folded.Environments = slices.Compact(folded.Environments)
	return folded
}

// MovedFiles names the files with the entries that have moved, since an edit elsewhere may have moved them.
func (r *Result) MovedFiles() (names []string) {
	for _, move := range r.Moves {
		if file := move.Resource.Active().File; file.Module.Installed == nil && !file.IsInTerragruntCache() {
			names = append(names, file.Name)
		}
	}
	return lists.Sorted(names)
}
