// Package plantext parses what "terraform plan" prints. It knows no schema and no source, and keeps what the text
// shows apart from what it hides.
package plantext

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/parallel"
)

// Plan is one plan in a text, or what the text has of it.
type Plan struct {
	// Unit is the directory that Terragrunt or Atlantis names, or "". Only Atlantis names a Workspace.
	Unit, Workspace string
	Line            int
	Resources       []*Resource
	IsTofu          bool
	// Targeted is set for -target, and OnlyDrift where outside changes are shown and no plan follows them.
	Targeted, Failed, OnlyDrift bool
	// IsCut is set if the text's own heading, summary or comments show that resources are missing.
	IsCut bool

	hasHeading, hasEnd bool
	addresses          map[string]bool
}

// Resource is an instance of a managed resource that the plan acts on.
type Resource struct {
	// Address is "" if the text lacks the comment above the resource. Key is spelled as in the address.
	Address, Module, Type, Key string
	// IsForced is set for a replacement that no argument causes.
	IsForced bool
	Line     int
	column   int
	// Node has the resource's name and action.
	*Node
}

const (
	word     = `[\pL_][\pL\pN_-]*`
	quoted   = `"(?:[^"\\]|\\.)*"`
	instance = `\[(?:\d+|` + quoted + `)\]`
)

var (
	announcement = parallel.Regexp(`^# +(((?:module\.` + word + `(?:` + instance + `)?\.)*)(?:data\.)?(` + word +
		`)\.(` + word + `)(` + instance + `)?) ((?:will|must|is|has|\().*)`)
	header  = parallel.Regexp(`^(resource|data|ephemeral) "(` + word + `)" "(` + word + `)" \{(\}?)`)
	changes = parallel.Regexp(`^(?:will be (?:updated|created|destroyed|replaced)|must be replaced|is tainted)`)
	summary = parallel.Regexp(`^Plan: .*?(\d+) to add, (\d+) to change, \d+ to destroy`)
)

// Parse returns the plans in a text, in the order of their starts. It returns none for any other text.
func Parse(text string) []*Plan {
	var plans []*Plan
	var project [2]string
	streams, number := map[[2]string]*stream{}, 0
	for logged := range strings.Lines(text) {
		number++
		unit, rest := unwrap(logged)
		if found := atlantisHeading().FindStringSubmatch(rest); found != nil {
			project = [2]string(found[1:])
		}
		from := [2]string{cmp.Or(unit, project[0]), project[1]}
		if streams[from] == nil {
			streams[from] = &stream{from: from, plans: &plans, isShown: map[string]bool{}}
		}
		for each := range strings.Lines(rest) {
			streams[from].read(split(number, each))
		}
	}
	for _, s := range streams {
		if s.body.abandon(); s.plan == nil && s.firstError > 0 && s.from[0] != "" {
			s.current(line{number: s.firstError}, true).Failed = true
		}
		if s.plan != nil && slices.Contains(slices.Collect(maps.Values(s.isShown)), false) {
			s.plan.IsCut = true
		}
	}
	slices.SortFunc(plans, func(a, b *Plan) int { return a.Line - b.Line })
	for _, p := range plans {
		p.IsCut = p.IsCut || p.hasHeading && !p.hasEnd
	}
	return plans
}

// stream reads the lines of one unit, which a log may mix with those of others.
type stream struct {
	from  [2]string
	plans *[]*Plan
	plan  *Plan
	body  body
	// announced holds the groups of the last announcement.
	announced []string
	// isShown is false for an instance that is said to change, and whose lines have not come.
	isShown map[string]bool
	inDrift bool
	// firstError is a line's number. A unit that fails early prints no plan at all.
	firstError int
}

func (s *stream) read(l line) {
	if l.text == "" || s.body.readHeredoc(l) {
		return
	}
	if found := announcement().FindStringSubmatch(l.text); found != nil {
		s.body.abandon()
		if s.announced = found; !s.isShown[found[1]] && changes().MatchString(found[6]) {
			s.isShown[found[1]] = false
		}
	} else if found := header().FindStringSubmatch(l.text); found != nil {
		s.body.abandon()
		s.start(l, found)
	} else {
		s.readOther(l)
	}
}

// readOther takes a line that starts no resource.
func (s *stream) readOther(l line) {
	switch {
	case l.mark != Same && strings.HasPrefix(l.text, `resource "`):
		s.body.abandon()
		s.isShown[""] = false // Its first line is wrapped or cut.
	case s.plan != nil && l.column >= argumentColumn && endsHeredoc(l):
		s.body.abandon()
		s.plan.dropDeeperThan(l.column)
	case s.readProse(l):
		s.body.abandon()
	default:
		s.body.readAny(l)
	}
}

// current returns the plan that a line belongs to. A line that starts one does not belong to one that has ended.
func (s *stream) current(l line, starts bool) *Plan {
	if s.plan == nil || starts && s.plan.hasEnd {
		s.plan = &Plan{Unit: s.from[0], Workspace: s.from[1], Line: l.number, addresses: map[string]bool{}}
		*s.plans = append(*s.plans, s.plan)
	}
	return s.plan
}

func (s *stream) start(l line, head []string) {
	r := &Resource{Type: head[2], Line: l.number, column: l.column,
		Node: &Node{Name: head[3], Mark: l.mark, Form: Block}}
	action, found := "", s.announced
	if s.announced = nil; found != nil && found[3] == r.Type && found[4] == r.Name {
		r.Address, r.Module, action = found[1], strings.TrimSuffix(found[2], "."), found[6]
		r.Key = strings.TrimSuffix(strings.TrimPrefix(found[5], "["), "]")
		if changes().MatchString(action) {
			s.isShown[r.Address] = true
		}
		r.IsForced = strings.Contains(action, "replaced") && action != "must be replaced"
	} else if l.mark == Same {
		return // This is source code.
	}
	if head[4] == "" {
		s.body.open = []opened{{r.Node, l}}
	}
	switch {
	case head[1] != "resource", l.mark == Same, l.mark == other, strings.HasPrefix(action, "(deposed"),
		strings.HasPrefix(action, "will no longer"), strings.HasPrefix(action, "will be removed"):
	case strings.HasPrefix(action, "has"), s.inDrift && action == "":
		p := s.current(l, true)
		p.OnlyDrift = len(p.Resources) == 0
	default:
		if s.plan != nil && s.plan.addresses[r.Address] {
			s.plan = nil // A plan names an instance once, so this is another.
		}
		p := s.current(l, true)
		p.Resources, p.OnlyDrift, p.addresses[r.Address] = append(p.Resources, r), false, r.Address != ""
	}
}

// readProse reads the sentences around the resources, and returns false for any other line.
func (s *stream) readProse(l line) bool {
	text := strings.TrimPrefix(l.text, "│ ")
	after := strings.TrimPrefix(strings.TrimPrefix(text, "Terraform "), "OpenTofu ")
	switch {
	case strings.HasPrefix(text, "Note: Objects have changed outside"):
		s.inDrift = true
	case strings.HasPrefix(after, "will perform the following actions"):
		if s.plan != nil && s.plan.hasHeading && !s.plan.hasEnd {
			s.plan.IsCut, s.plan.hasEnd = true, true
		}
		p := s.current(l, true)
		p.hasHeading, p.OnlyDrift, p.IsTofu, s.inDrift = true, false, strings.HasPrefix(text, "OpenTofu"), false
	case strings.HasPrefix(after, "planned the following actions, but"), strings.HasPrefix(text, "Planning failed."),
		strings.HasPrefix(text, "**Plan Error**"):
		s.current(l, true).Failed = true
	case strings.HasPrefix(text, "No changes. Your infrastructure matches"),
		strings.HasPrefix(text, "No changes. Infrastructure is up-to-date"):
		p := s.current(l, true)
		p.hasEnd, p.OnlyDrift, s.inDrift = true, false, false
	case strings.HasPrefix(text, "Error: "):
		s.firstError = cmp.Or(s.firstError, l.number)
	case text == "Changes to Outputs:":
		s.current(l, false)
	case strings.HasPrefix(text, "Warning: Resource targeting is in effect") && s.plan != nil:
		s.plan.Targeted = true
	case summary().MatchString(text):
		// Atlantis says it again below the plan.
		if p := s.current(l, false); !p.hasEnd {
			p.hasEnd, p.IsCut = true, p.IsCut || p.showsFewerThan(summary().FindStringSubmatch(text))
		}
	default:
		return false
	}
	return true
}

// argumentColumn is where the names of a resource's arguments start.
const argumentColumn = 8

// dropDeeperThan is for the end of a heredoc whose start is missing. What passed for resources in it is its content.
func (p *Plan) dropDeeperThan(column int) {
	for len(p.Resources) > 0 && p.Resources[len(p.Resources)-1].column > column {
		p.Resources, p.IsCut = p.Resources[:len(p.Resources)-1], true
	}
}

// showsFewerThan compares with the groups of a summary. Deletions are left out, since deposed objects count there.
func (p *Plan) showsFewerThan(counts []string) bool {
	shown := map[Mark]int{}
	for _, r := range p.Resources {
		shown[r.Mark]++
	}
	added, _ := strconv.Atoi(counts[1]) // Too many digits give the largest number.
	changed, _ := strconv.Atoi(counts[2])
	return shown[Added]+shown[Replaced] < added || shown[Changed] < changed
}

// IsRepeatedBy reports whether a later plan shows the same changes.
func (p *Plan) IsRepeatedBy(later *Plan) bool {
	return p.Failed == later.Failed && slices.EqualFunc(p.Resources, later.Resources, func(a, b *Resource) bool {
		return a.Address == b.Address && reflect.DeepEqual(a.Node, b.Node)
	})
}
