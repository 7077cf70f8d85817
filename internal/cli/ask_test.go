//go:build linux || darwin

package cli_test

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestInteractive(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile("../../fixtures/plans/drift/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// The questions come in this order. The edit to the checksum is not among them.
	paths := []string{"example.com/scanned", "spec[0].replicas", "restartedAt", "container[0].image", "backdoor",
		`annotations["checksum`}
	for _, test := range []struct {
		name, typed, plan, written string
		code                       int
	}{
		{"defaults", "\n\n\n\n\n", "plan.json", "ynynnn", 0},
		{"choices, after a slip", "what\nn\nY\nno\nn\nyes\n", "plan.json", "nynnyn", 0},
		{"quit", "y\nq\n", "plan.json", "ynnnnn", 0},
		{"end of input", "y\n\x04", "plan.json", "nnnnnn", 2},
		{"plan on stdin", "", "-", "nnnnnn", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, files{"main.tf": read("main.tf"), "plan.json": read("tofu.json")})
			screen, terminal, err := pty.Open()
			if err != nil {
				t.Skipf("there is no terminal: %v", err)
			}
			defer func() { _ = screen.Close() }()
			run := p.command("from-plan", test.plan, "-i", "-w")
			run.Stdin, run.Stdout, run.Stderr = terminal, terminal, terminal
			_, err = io.WriteString(screen, test.typed)
			p.must(err)
			run.start()
			p.must(terminal.Close())
			shown := restOf(screen)
			run.ends(test.code)
			for i, path := range paths {
				if strings.Contains(p.read("main.tf"), path) != (test.written[i] == 'y') {
					t.Errorf("%s should be %c:\n%s", path, test.written[i], shown)
				}
			}
			// A question shows both values, but not those of the secret.
			bothValues := regexp.MustCompile(`replicas changed outside.*\n  live "\d+", configured "\d+"`)
			noValues := regexp.MustCompile(`backdoor.*\n  the values may be sensitive, and are not shown`)
			if test.name == "defaults" && (!bothValues.MatchString(shown) || !noValues.MatchString(shown)) {
				t.Errorf("the wrong values are shown:\n%s", shown)
			}
		})
	}
}
