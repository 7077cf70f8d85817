//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
)

var luaBlock = regexp.MustCompile("(?ms)^```lua\n(.*?)^```$")

const faultyVPC = `resource "aws_vpc" "a" {
  lifecycle {
    ignore_changes = [tags.Name, "cidr_block", tags["é🙂: 1:2: %f"], tags["é🙂: 1:2: %f"]]
  }
}
`

// inNeovim starts Neovim with the documented set-up alone, and returns what a Lua script prints.
func inNeovim(t *testing.T, dir, script string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	var setup strings.Builder
	for _, block := range luaBlock.FindAllStringSubmatch(string(page), -1) {
		setup.WriteString(block[1])
	}
	home := t.TempDir()
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		t.Setenv("XDG_"+kind+"_HOME", home)
	}
	return mustRun(t, dir, "nvim", "--headless", "-n", "-u", writeFile(t, home, "init.lua", setup.String()), "-l", writeFile(t, home, "script.lua", script))
}

func TestNeovimGetsAQuickfixRowForEachFinding(t *testing.T) {
	useTools(t)
	dir := t.TempDir()
	writeFile(t, dir, "my vpc.tf", faultyVPC)
	writeFile(t, dir, "other.tf", "resource \"aws_vpc\" \"b\" {\r\n\tlifecycle {\r\n\t\tignore_changes = [tags.Team]\r\n\t}\r\n}\r\n")
	writeFile(t, dir, "noted.tf", "resource \"acme_thing\" \"c\" {\n  lifecycle {\n    ignore_changes = [name]\n  }\n}\n")
	writeFile(t, dir, "broken.tf", "resource {")
	report, _ := command(dir, "tfignore", "check", "--format", "json").Output() // the broken file makes it exit 2
	var want []string
	for _, f := range gjson.GetBytes(report, "findings").Array() {
		want = append(want, strings.Join([]string{f.Get("file").Str, f.Get("line").Raw, f.Get("column").Raw, f.Get("severity").Str[:1],
			f.Get("rule").Str + ": " + f.Get("message").Str}, "|"))
	}
	if len(want) != 4 {
		t.Fatalf("want 4 findings:\n%s", report)
	}
	rows, message, _ := strings.Cut(inNeovim(t, dir, `
		local said
		vim.notify = function(text) said = text end
		vim.cmd("Tfignore")
		for _, row in ipairs(vim.fn.getqflist()) do
			io.write(table.concat({ vim.fn.bufname(row.bufnr), row.lnum, row.col, row.type, row.text }, "|"), "\n")
		end
		io.write("\n", said)
		vim.cmd([[Tfignore my\ vpc.tf]])
		vim.cmd("cfirst")
		assert(#vim.fn.getqflist() == 3 and vim.fn.expand("<cword>") == "tags" and vim.fn.line(".") == 3)
	`), "\n\n")
	if diff := cmp.Diff(want, strings.Split(rows, "\n")); diff != "" {
		t.Errorf("the rows differ from the findings (-findings +rows):\n%s", diff)
	}
	if !strings.Contains(message, "broken.tf:1:") || !strings.Contains(message, "2 errors, 2 warnings") {
		t.Errorf("the message lacks the broken file or the summary:\n%s", message)
	}
}

func TestNeovimUnderlinesFindingsInUnsavedText(t *testing.T) {
	useTools(t)
	dir := t.TempDir()
	writeFile(t, dir, "main.tf", faultyVPC)
	got := inNeovim(t, dir, `
		local function show()
			for _, d in ipairs(vim.diagnostic.get(0)) do
				local text = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
				io.write(vim.diagnostic.severity[d.severity], " ", d.code, " ", text, "\n")
			end
			io.write("--\n")
		end
		local function typed(line)
			vim.fn.setline(3, line)
			vim.cmd("doautocmd TextChanged")
			show()
		end
		vim.cmd.edit("main.tf")
		show()
		typed("ignore_changes = [tags.Team]")
		typed("ignore_changes = [")
	`)
	const want = `ERROR no-effect tags.Name
WARN legacy-syntax "cidr_block"
WARN redundant-entry tags["é🙂: 1:2: %f"]
--
ERROR no-effect tags.Team
--
--
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +underlined):\n%s", diff)
	}
}
