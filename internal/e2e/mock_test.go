//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// A mockCloud keeps JSON objects by their path, for one story. It checks nothing that a cloud would, so it shows
// what a provider plans and sends, and not what the cloud accepts.
type mockCloud struct {
	sync.Mutex
	objects        map[string]string
	fills, answers []cannedJSON
	missing        map[string]bool
}

type cannedJSON struct {
	path *regexp.Regexp
	json string
}

// mockClouds holds each running story's mock.
var mockClouds sync.Map

// newMockCloud reads files of lines that start with "fill" or "answer", and go on with a pattern for paths and some
// JSON. A fill is what the cloud adds to an object that it stores. An answer stands for an object that no one made.
func newMockCloud(ts *testscript.TestScript, files []string) *mockCloud {
	cloud := &mockCloud{objects: map[string]string{}, missing: map[string]bool{}}
	for _, file := range files {
		for _, row := range readRows(ts, file) {
			canned := cannedJSON{regexp.MustCompile("(?i)" + row[1] + "$"), row[2]}
			switch row[0] {
			case "fill":
				cloud.fills = append(cloud.fills, canned)
			case "answer":
				cloud.answers = append(cloud.answers, canned)
			default:
				ts.Fatalf("%s: %s is neither fill nor answer", file, row[0])
			}
		}
	}
	mockClouds.Store(ts, cloud)
	ts.Defer(func() {
		mockClouds.Delete(ts)
		cloud.Lock()
		defer cloud.Unlock()
		ts.Logf("the mock found nothing for:\n%s", strings.Join(slices.Sorted(maps.Keys(cloud.missing)), "\n"))
	})
	return cloud
}

// handler serves one request at a time. An empty answer means that there is no such object.
func (c *mockCloud) handler(answer func(w http.ResponseWriter, r *http.Request, body string) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a provider that hangs up reads no answer
		c.Lock()
		defer c.Unlock()
		w.Header().Set("Content-Type", "application/json")
		text := answer(w, r, string(body))
		if text == "" {
			c.missing[r.Method+" "+r.URL.Path] = true
			w.WriteHeader(http.StatusNotFound)
			text = `{"error": {"message": "the mock has no such object"}}`
		}
		_, _ = io.WriteString(w, text)
	})
}

func (c *mockCloud) get(path string) string {
	object := c.objects[strings.ToLower(path)]
	for _, answer := range c.answers {
		if answer.path.MatchString(path) {
			object = cmp.Or(object, answer.json)
		}
	}
	return object
}

func (c *mockCloud) put(path, object string) string {
	for _, fill := range c.fills {
		if fill.path.MatchString(path) {
			object = mergeJSON(object, fill.json)
		}
	}
	c.objects[strings.ToLower(path)] = object
	return object
}

// mergeJSON applies a JSON merge patch, in which null deletes a member. Beyond that standard, an object whose keys
// are indexes patches those elements of an array.
func mergeJSON(target, patch string) string {
	old, changes := gjson.Parse(target), gjson.Parse(patch)
	if !changes.IsObject() {
		return patch
	}
	if old.IsArray() {
		var elements []string
		for i, element := range old.Array() {
			if change := changes.Get(strconv.Itoa(i)); change.Exists() {
				element.Raw = mergeJSON(element.Raw, change.Raw)
			}
			elements = append(elements, element.Raw)
		}
		return "[" + strings.Join(elements, ",") + "]"
	}
	members := map[string]json.RawMessage{}
	for key, member := range old.Map() {
		members[key] = json.RawMessage(member.Raw)
	}
	for key, change := range changes.Map() {
		members[key] = json.RawMessage(mergeJSON(string(members[key]), change.Raw))
		if change.Type == gjson.Null {
			delete(members, key)
		}
	}
	merged, _ := json.Marshal(members) // each member was parsed as JSON
	return string(merged)
}

var rowPattern = regexp.MustCompile(`^(\S+) +(\S+) +(.+)$`)

// readRows reads lines of two words and some JSON, and passes over comments.
func readRows(ts *testscript.TestScript, file string) (rows [][]string) {
	for line := range strings.Lines(ts.ReadFile(file)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		row := rowPattern.FindStringSubmatch(line)
		if row == nil || !gjson.Valid(row[3]) {
			ts.Fatalf("%s: want two words and JSON in: %s", file, line)
		}
		rows = append(rows, row[1:])
	}
	return rows
}

// eachObject visits, for each row of a file, every object whose path ends as the row's first word says. A whole
// path names one object, which need not exist yet.
func eachObject(ts *testscript.TestScript, file string, visit func(c *mockCloud, path, field, value string)) {
	stored, ok := mockClouds.Load(ts)
	if !ok {
		ts.Fatalf("start azure-cloud or google-cloud first")
	}
	cloud := stored.(*mockCloud)
	cloud.Lock()
	defer cloud.Unlock()
	for _, row := range readRows(ts, file) {
		pattern, found := regexp.MustCompile("(?i)/("+row[0]+")$"), false
		if strings.HasPrefix(row[0], "/") {
			visit(cloud, strings.ToLower(row[0]), row[1], row[2])
			continue
		}
		for path := range cloud.objects {
			if pattern.MatchString(path) {
				found = true
				visit(cloud, path, row[1], row[2])
			}
		}
		if !found {
			ts.Fatalf("%s: the mock has no object %s", file, row[0])
		}
	}
}

// outsider FILE changes objects behind Terraform's back. A row is an object, a dotted field, and JSON to merge there.
func outsider(ts *testscript.TestScript, _ bool, args []string) {
	eachObject(ts, args[0], func(cloud *mockCloud, path, field, patch string) {
		steps := strings.Split(field, ".")
		patch = `{"` + strings.Join(steps, `":{"`) + `":` + patch + strings.Repeat("}", len(steps))
		cloud.objects[path] = mergeJSON(cloud.objects[path], patch)
	})
}

// stored FILE checks what the mock holds. A row is an object, a gjson path, and the JSON that must be there.
func stored(ts *testscript.TestScript, _ bool, args []string) {
	const canonical = `@pretty:{"sortKeys":true}|@ugly`
	var wrong []string
	eachObject(ts, args[0], func(cloud *mockCloud, path, field, want string) {
		got := cmp.Or(gjson.Get(cloud.objects[path], field).Raw, "null")
		if got = gjson.Get(got, canonical).Raw; got != gjson.Get(want, canonical).Raw {
			wrong = append(wrong, fmt.Sprintf("%s: %s is %s, want %s", path, field, got, want))
		}
	})
	if len(wrong) > 0 {
		ts.Fatalf("%s", strings.Join(wrong, "\n"))
	}
}

// stayOnLoopback sends a story's requests for any other host to a proxy that refuses them.
func stayOnLoopback(ts *testscript.TestScript, proxy string) {
	ts.Setenv("HTTP_PROXY", proxy)
	ts.Setenv("HTTPS_PROXY", proxy)
	ts.Setenv("NO_PROXY", "127.0.0.1")
}
