// Package versions answers questions about Terraform's version constraints.
package versions

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// Either joins constraints of which one holds, since the two CLIs may each read their own.
const Either = " || "

// Range is the versions that a constraint admits.
type Range struct {
	alternatives []version.Constraints
	bounds       []*version.Version // every version that the constraint names
	pinned       *version.Version
}

// Parse reads a comma-separated constraint. A clause that it cannot read rules
// nothing out.
func Parse(text string) Range {
	var r Range
	for alternative := range strings.SplitSeq(text, Either) {
		var all version.Constraints
		for clause := range strings.SplitSeq(alternative, ",") {
			all = append(all, r.readClause(strings.TrimSpace(clause))...)
		}
		r.alternatives = append(r.alternatives, all)
	}
	return r
}

func (r *Range) readClause(clause string) version.Constraints {
	number := strings.TrimLeft(clause, "<>=!~ ")
	if number == "" {
		return nil
	}
	operator := strings.TrimSpace(strings.TrimSuffix(clause, number))
	if operator == "~>" && !strings.Contains(number, ".") {
		clause += ".0" // to Terraform, ~> 5 stays within 5
	}
	bound, err := version.NewVersion(number)
	constraints, constraintErr := version.NewConstraint(clause)
	if err != nil || constraintErr != nil {
		return nil
	}
	// A pre-release has the schema and the behaviour of the release that it leads to.
	if bound.Prerelease() != "" {
		constraints, _ = version.NewConstraint(operator + bound.Core().String())
	}
	r.bounds = append(r.bounds, bound.Core())
	if operator == "" || operator == "=" {
		r.pinned = bound
	}
	return constraints
}

// Admits reports whether v is in the range.
func (r Range) Admits(v *version.Version) bool {
	return slices.ContainsFunc(r.alternatives, func(all version.Constraints) bool { return all.Check(v.Core()) })
}

// Pins reports whether v is the only version in the range.
func (r Range) Pins(v *version.Version) bool {
	return len(r.alternatives) == 1 && r.pinned != nil && r.pinned.Equal(v)
}

// AdmitsBetween reports whether the range holds a version from low up to, but
// not including, high.
func (r Range) AdmitsBetween(low, high string) bool {
	from, below := version.Must(version.NewVersion(low)), version.Must(version.NewVersion(high))
	// An interval that is not empty starts at one of its bounds or just past it.
	candidates := append([]*version.Version{from}, r.bounds...)
	for _, bound := range r.bounds {
		parts := bound.Segments()
		if next, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2]+1)); err == nil {
			candidates = append(candidates, next)
		}
	}
	return slices.ContainsFunc(candidates, func(v *version.Version) bool {
		return v.GreaterThanOrEqual(from) && v.LessThan(below) && r.Admits(v)
	})
}

// AdmitsFrom reports whether the range holds low or anything newer.
func (r Range) AdmitsFrom(low string) bool { return r.AdmitsBetween(low, fmt.Sprint(math.MaxInt32)) }

// Distance is 0 if the range holds a version with this major number, and
// otherwise grows with the gap to its nearest bound.
func (r Range) Distance(major int) int {
	if len(r.bounds) == 0 || r.AdmitsBetween(fmt.Sprint(major), fmt.Sprint(major+1)) {
		return 0
	}
	distance := math.MaxInt
	for _, bound := range r.bounds {
		gap := bound.Segments()[0] - major
		distance = min(distance, max(gap, -gap))
	}
	return distance + 1
}
