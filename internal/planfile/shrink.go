package planfile

import (
	"crypto/sha256"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// KeepOnlyMaps lets go of the plan's text, which every value points into. The
// instances keep their maps, the blocks on the way to those, and their marks.
func (p *Plan) KeepOnlyMaps() {
	p.Configuration, p.variables = gjson.Result{}, gjson.Parse(strings.Clone(p.variables.Raw))
	for _, each := range p.Instances {
		each.lastMap = nil
		live := mapsOf(each.State.Live, gjson.Result{})
		each.State = Values{mapsOf(each.State.Saved, live), live, mapsOf(each.State.Planned, live),
			copyMarks(each.State.Unknown)}
		each.LiveMarks, each.PlannedMarks = copyMarks(each.LiveMarks), copyMarks(each.PlannedMarks)
		each.ReplacePaths, each.dependsOn = gjson.Result{}, gjson.Parse(strings.Clone(each.dependsOn.Raw))
	}
	for _, each := range p.Deleted {
		each.dependsOn = gjson.Result{}
	}
}

func copyMarks(marks gjson.Result) gjson.Result {
	if !HasMark(marks) {
		return gjson.Result{}
	}
	return gjson.Parse(strings.Clone(marks.Raw))
}

// mapsOf shares the text of an earlier result that is the same.
func mapsOf(object, earlier gjson.Result) gjson.Result {
	var text strings.Builder
	writeMaps(&text, object, 0)
	if text.String() == earlier.Raw {
		return earlier
	}
	return gjson.Parse(strings.Clone(text.String())) // without the builder's spare room
}

// writeMaps takes an object in a list for a block, and one in an object for a map.
func writeMaps(text *strings.Builder, v gjson.Result, depth int) {
	if v.Type != gjson.JSON || depth > MaxDepth {
		text.WriteString("null")
		return
	}
	text.WriteByte(v.Raw[0])
	comma := ""
	v.ForEach(func(key, member gjson.Result) bool {
		switch {
		case v.IsArray():
			text.WriteString(comma)
			writeMaps(text, member, depth+1)
		case member.IsObject():
			text.WriteString(comma + key.Raw + ":" + member.Raw)
		case member.IsArray() && strings.Contains(member.Raw, "{"):
			text.WriteString(comma + key.Raw + ":")
			writeMaps(text, member, depth+1)
		default:
			return true
		}
		comma = ","
		return true
	})
	text.WriteByte(v.Raw[len(strings.TrimSpace(v.Raw))-1])
}

// Digest stands for a part of a plan, to compare it with another's.
type Digest [sha256.Size]byte

// Digests returns one for the state that a plan starts from, and one for what it
// finds and plans. A plan's JSON names neither its state nor its workspace. It
// returns false if nothing exists yet.
func (p *Plan) Digests() (state, result Digest, ok bool) {
	saved, rest := sha256.New(), sha256.New()
	for _, each := range p.Instances {
		if each.Exists() {
			_, _ = io.WriteString(saved, each.Address+each.State.Saved.Raw) // a hash takes every write
		}
		_, _ = io.WriteString(rest, each.Address+each.State.Live.Raw+each.State.Planned.Raw)
	}
	return Digest(saved.Sum(nil)), Digest(rest.Sum(nil)), slices.ContainsFunc(p.Instances, (*Instance).Exists)
}
