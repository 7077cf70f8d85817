//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var sinceSeeds = flag.Int("since-seeds", 1, "how many configurations TestSinceAgreesWithPlans makes")

// subject is one resource with an entry, and the way by which a value reaches it. Two revisions of one differ by
// edits, which change a value, and by refactors, which change the way.
type subject struct {
	// Value serves wherever one value is enough. Shadow is a default that is overridden, or another key's value.
	value, dev, prod, shadow string
	neighbour, trigger       string
	origin                   string
	// Depth counts the calls that lead to the resource, and level those that lead to the origin.
	depth, level int
	detours      [3]string
	variable     string
	shape        int
	repetition   string
}

// origins holds the ways to give a value. The first few can stand in any module.
var origins = []string{"literal", "default", "optional", "json", "yaml", "text", "template", "output",
	"automatic", "environments", "prod only", "secret", "workspace"}

const portableOrigins = 8

// detours leave a string as it is. The last six hide it from tfignore.
var detours = []string{
	"@", "@", "local", `"${@}"`, `{ a = @, b = "SHADOW" }["a"]`, `merge({ a = "SHADOW" }, { a = @ }).a`,
	`lookup({ b = "SHADOW" }, "a", @)`, `try({ b = 1 }.a, @)`, `(1 < 2 ? @ : "SHADOW")`,
	`[for x in ["SHADOW", @] : x][1]`, `format("%s", @)`, `flatten([[@], ["SHADOW"]])[0]`, `coalesce("", @)`,
	`lower(upper(@))`, `one(tolist(toset([@])))`, `jsondecode(jsonencode({ a = @ })).a`,
	`join("", [{ a = @ }][*].a)`, `merge([{ a = "SHADOW" }, { a = @ }]...).a`, `element(["SHADOW", @], 3)`,
	`"%{ for x in [@] }${x}%{ endfor }"`, `{ for x in [@, "SHADOW"] : "a" => x... }.a[0]`,
	`(terraform.workspace == "default" ? @ : "SHADOW")`, `{ a = "SHADOW", (strrev("a")) = @ }.a`,
	`concat(jsondecode(strrev("][")), [@, "SHADOW"])[0]`, `[for x in [@, "SHADOW"] : x if strrev("a") == "a"][0]`,
	`strrev(strrev(@))`, `base64decode(base64encode(@))`,
}

// shapes holds the resource's input and its entry.
var shapes = [][2]string{{`@`, `[input]`}, {`{ a = @, b = "NEIGHBOUR" }`, `[input.a]`},
	{`["NEIGHBOUR", "v-${@}"]`, `[input]`}, {`sha256(@)`, `[input]`}, {`{ a = @, b = "NEIGHBOUR" }`, `all`}}

var repetitions = []string{"", "", "", "count = 0", "count = 1", "count = 2", `for_each = toset(["a"])`,
	`for_each = { a = 1, b = 2 }`, `for_each = { c = 1 }`}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// changed returns the subject with each of its parts changed by some chance.
func (s subject) changed(random *rand.Rand, chance float64) subject {
	sometimes := func(weight float64) bool { return random.Float64() < chance*weight }
	for _, text := range []*string{&s.value, &s.dev, &s.prod, &s.shadow, &s.neighbour} {
		if sometimes(1.5) {
			*text = pick(random, "one", "two", "three")
		}
	}
	if sometimes(0.5) {
		s.trigger = pick(random, "one", "two")
	}
	if sometimes(1) {
		s.origin, s.level = pick(random, origins...), random.IntN(3)
	}
	if sometimes(0.5) {
		s.depth = random.IntN(3)
	}
	for i := range s.detours {
		if sometimes(1) {
			s.detours[i] = pick(random, detours...)
		}
	}
	if sometimes(1) {
		s.variable = pick(random, "first", "second")
	}
	if sometimes(0.5) {
		s.repetition = pick(random, repetitions...)
	}
	return s
}

func (s subject) address(name string) string {
	return []string{"", "module." + name + ".", "module." + name + ".module.inner."}[s.depth] + "terraform_data." + name
}

// write adds the subject to the files of a configuration.
func (s subject) write(name string, files map[string]string) {
	dirs := []string{"", name + "/", name + "/inner/"}
	level := min(s.level, s.depth)
	if slices.Index(origins, s.origin) >= portableOrigins {
		level = 0
	}
	var expr string
	for i, dir := range dirs[:s.depth+1] {
		add := func(format string, args ...any) { files[dir+name+".tf"] += fmt.Sprintf(format+"\n", args...) }
		switch {
		case i == level:
			expr = s.writeOrigin(name, dir, files)
		case i > level:
			add("variable %q {\n  type = string\n  default = %q\n}", s.variable, s.shadow)
			expr = "var." + s.variable
		}
		if detour := strings.ReplaceAll(s.detours[i], "SHADOW", s.shadow); i >= level && detour == "local" {
			add("locals {\n  %s = %s\n}", name, expr)
			expr = "local." + name
		} else if i >= level {
			expr = strings.ReplaceAll(detour, "@", expr)
		}
		argument := ""
		if i >= level {
			argument = s.variable + " = " + expr
		}
		if label := []string{name, "inner", ""}[i]; i < s.depth {
			add("module %q {\n  source = \"./%[1]s\"\n  %s\n}", label, argument)
			continue
		}
		input := strings.NewReplacer("@", expr, "NEIGHBOUR", s.neighbour).Replace(shapes[s.shape][0])
		add("resource \"terraform_data\" %q {\n  %s\n  input = %s\n  triggers_replace = %q\n"+
			"  lifecycle {\n    ignore_changes = %s\n  }\n}", name, s.repetition, input, s.trigger, shapes[s.shape][1])
	}
}

func (s subject) writeOrigin(name, dir string, files map[string]string) (expr string) {
	declare := func(arguments string, args ...any) string {
		files[dir+name+".tf"] += fmt.Sprintf("variable %q {\n%s\n}\n", name, fmt.Sprintf(arguments, args...))
		return "var." + name
	}
	set := func(file, value string) { files[file] += fmt.Sprintf("%s = %q\n", name, value) }
	path := func(extension, text string) string {
		files[dir+name+extension] = text
		return `"${path.module}/` + name + extension + `"`
	}
	switch s.origin {
	case "default":
		return declare("default = %q", s.value)
	case "optional":
		return declare("type = object({ a = optional(string, %q), b = string })\ndefault = { b = %q }", s.value,
			s.shadow) + ".a"
	case "json":
		return "jsondecode(file(" + path(".json", fmt.Sprintf(`{"a": %q, "b": %q}`, s.value, s.shadow)) + ")).a"
	case "yaml":
		return "yamldecode(file(" +
			path(".yaml", fmt.Sprintf("x: &x\n  a: %s\nz:\n  <<: *x\n  b: %s\n", s.value, s.shadow)) + ")).z.a"
	case "text":
		return "trimspace(file(" + path(".txt", s.value+"\n") + "))"
	case "template":
		return fmt.Sprintf("templatefile(%s, { a = %q, b = %q })", path(".tftpl", `%{ if b != "" }${a}%{ endif }`),
			s.value, s.shadow)
	case "output":
		files[dir+name+"_source/main.tf"] = fmt.Sprintf("output \"a\" {\n  value = %q\n}\n", s.value)
		files[dir+name+".tf"] += fmt.Sprintf("module \"%s_source\" {\n  source = \"./%[1]s_source\"\n}\n", name)
		return "module." + name + "_source.a"
	case "automatic":
		set("terraform.tfvars", s.value)
		return declare("default = %q", s.shadow)
	case "environments", "secret":
		set("envs/dev.tfvars", s.dev)
		set("envs/prod.tfvars", s.prod)
		return declare("default = %q\nsensitive = %t", s.shadow, s.origin == "secret")
	case "prod only":
		set("envs/prod.tfvars", s.prod)
		return declare("default = %q", s.value)
	case "workspace":
		return fmt.Sprintf("{ default = %q, other = %q }[terraform.workspace]", s.value, s.shadow)
	}
	return fmt.Sprintf("%q", s.value)
}

// replaceFiles leaves nothing in a directory but some files and what is hidden.
func replaceFiles(t *testing.T, dir string, files map[string]string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, dir, name, text)
	}
}

// An edit is swallowed if an object is planned to hold another value without its entry than with it. Each error must
// be such an edit, in every environment that it names, and each such edit must get an error or a warning.
func TestSinceAgreesWithPlans(t *testing.T) {
	useTools(t)
	for seed := range *sinceSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { judgeSince(t, rand.New(rand.NewPCG(uint64(seed), 20))) })
	}
}

func judgeSince(t *testing.T, random *rand.Rand) {
	const subjects = 120
	before := map[string]string{"main.tf": `variable "stage" {}`, ".gitignore": ".terraform*\n",
		"envs/dev.tfvars": "stage = \"dev\"\n", "envs/prod.tfvars": "stage = \"prod\"\n"}
	after, revisions := maps.Clone(before), map[string][2]subject{}
	for i := range subjects {
		name, was := fmt.Sprint("s", i), subject{shape: random.IntN(len(shapes))}.changed(random, 2)
		is := was.changed(random, 0.25)
		was.write(name, before)
		is.write(name, after)
		if revisions[name] = [2]subject{was, is}; was.depth != is.depth && random.IntN(4) > 0 {
			after["moved.tf"] += fmt.Sprintf("moved {\n  from = %s\n  to = %s\n}\n", was.address(name),
				is.address(name))
		}
	}
	dir, states, stages := t.TempDir(), t.TempDir(), []string{"dev", "prod"}
	tofu := func(stage string, args ...string) {
		mustRun(t, dir, "tofu",
			append(args, "-var-file=envs/"+stage+".tfvars", "-state="+filepath.Join(states, stage))...)
	}
	replaceFiles(t, dir, before)
	for _, args := range []string{"init -q", "add -A",
		"-c user.name=test -c user.email=test@example.com commit -qm first"} {
		mustRun(t, dir, "git", strings.Fields(args)...)
	}
	mustRun(t, dir, "tofu", "get")
	for _, stage := range stages {
		tofu(stage, "apply", "-auto-approve")
	}
	replaceFiles(t, dir, after)
	mustRun(t, dir, "tofu", "get")
	report, _ := command(dir, "tfignore", "check", "--since", "HEAD", "--format", "json").Output() // errors exit 1

	plan := func(stage string) gjson.Result {
		tofu(stage, "plan", "-refresh=false", "-out="+filepath.Join(states, "plan"))
		return gjson.Get(mustRun(t, dir, "tofu", "show", "-json", filepath.Join(states, "plan")), "resource_changes")
	}
	planned := map[[2]string]string{}
	valueIn := func(change gjson.Result) string { return change.Get("change.after.[input,triggers_replace]").Raw }
	for _, stage := range stages {
		for _, change := range plan(stage).Array() {
			planned[[2]string{stage, change.Get("address").Str}] = valueIn(change)
		}
	}
	for name, text := range after {
		after[name] = regexp.MustCompile(`ignore_changes = .*`).ReplaceAllString(text, "")
	}
	replaceFiles(t, dir, after)
	swallowed := map[string][]string{}
	for _, stage := range stages {
		for _, change := range plan(stage).Array() {
			if name := change.Get("name").Str; planned[[2]string{stage, change.Get("address").Str}] != valueIn(change) {
				swallowed[name] = append(swallowed[name], stage)
			}
		}
	}

	verdicts := map[string]string{}
	for _, finding := range gjson.GetBytes(report, "findings").Array() {
		rule, resource, text := finding.Get("rule").Str, finding.Get("resource").Str, finding.Get("message").Str
		name := resource[strings.LastIndex(resource, ".")+1:]
		if strings.HasPrefix(rule, "edit-") && verdicts[name] != "edit-is-ignored" {
			verdicts[name] = rule
		}
		for _, stage := range stages {
			if rule == "edit-is-ignored" && strings.Contains(text, stage+".tfvars") &&
				!slices.Contains(swallowed[name], stage) {
				t.Errorf("a false error for %s: %s\n%+v", stage, text, revisions[name])
			}
		}
	}
	counts := map[string]int{}
	for name := range revisions {
		counts[fmt.Sprintf("swallowed %t, finding %q", swallowed[name] != nil, verdicts[name])]++
		if swallowed[name] != nil && verdicts[name] == "" {
			t.Errorf("%s is swallowed in silence in %s:\n%+v", name, swallowed[name], revisions[name])
		}
	}
	// A warning on everything would pass the rest.
	if t.Log(counts); 2*counts[`swallowed true, finding "edit-is-ignored"`] <= len(swallowed) ||
		2*counts[`swallowed false, finding ""`] <= subjects-len(swallowed) {
		t.Error("too few verdicts are certain")
	}
}
