//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var luaBlock = regexp.MustCompile("(?ms)^```lua\n(.*?)^```$")

const withSidecar = `resource "kubernetes_deployment_v1" "web" {
  metadata {}
  spec {
    replicas = 2
    template {
      spec {
        container { name = "app" }
        container {
          name  = "sidecar"
          image = "proxy:1"
        }
      }
    }
  }
  lifecycle {
    ignore_changes = []
  }
}
`

// documentedSetUp returns the Lua that the manual shows.
func documentedSetUp(t *testing.T) (lua string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range luaBlock.FindAllStringSubmatch(string(page), -1) {
		lua += block[1]
	}
	return lua
}

// typist starts another Neovim with a set-up and a file, presses keys there, and prints what it sees. Only the menu of
// actions is replaced, since the default one blocks the editor.
const typist = `
	local command = { vim.v.progpath, "--embed", "--headless", "-n", "-u", arg[1], arg[2] }
	local editor = vim.fn.jobstart(command, { rpc = true })
	local function run(code, ...) return vim.rpcrequest(editor, "nvim_exec_lua", code, { ... }) end
	local function press(keys) vim.rpcrequest(editor, "nvim_input", keys) end
	local function await(code, ...)
		local args, found = { ... }, nil
		assert(vim.wait(60000, function()
			found = run(code, unpack(args))
			return found ~= vim.NIL and found ~= false
		end, 20), code .. vim.inspect(args))
		return found
	end
	local function say(text) io.write(vim.trim(text), "\n") end
	local function listWith(text)
		say(await("local line = vim.fn.getline(16) return line:find(..., 1, true) and line", text))
	end
	local function finding(rule)
		say(rule .. " " .. await([[
			for _, d in ipairs(vim.diagnostic.get(0)) do
				if d.code == ... then
					return vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
				end
			end]], rule))
	end
	run([[vim.ui.select = function(choices, _, choose) choose(choices[1]) end]])
	await("return #vim.lsp.get_clients({ bufnr = 0 }) > 0")

	press('16Gf]imetadata[0].labels["é🙂"], metadata[0].labels.team<Esc>')
	finding("no-effect")
	press("gra")
	listWith('["team"]')

	press("^f[lCspec[0].template[0].spec[0].container[1].im<C-x><C-o>")
	await("return vim.fn.pumvisible() == 1")
	press("<C-y>]<Esc>")
	listWith("image]")

	press("4G^gra")
	listWith("replicas")

	press("10G^K")
	say(await([[local float = vim.b.lsp_floating_preview
		return float and vim.fn.getbufline(vim.fn.winbufnr(float), 1)[1] ]]))

	press("4G$r3")
	finding("edit-is-ignored")
	vim.fn.jobstop(editor)
`

func TestNeovimUsesTheLanguageServer(t *testing.T) {
	useTools(t)
	home := t.TempDir()
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		t.Setenv("XDG_"+kind+"_HOME", home)
	}
	setUp, script := writeFile(t, home, "set-up.lua", documentedSetUp(t)), writeFile(t, home, "typist.lua", typist)
	const image = "spec[0].template[0].spec[0].container[1].image"
	for name, saved := range map[string]string{
		"main.tf": withSidecar, "my é#1.tofu": strings.ReplaceAll(withSidecar, "\n", "\r\n"),
	} {
		dir := t.TempDir()
		writeFile(t, dir, name, saved)
		for _, args := range []string{"init -q", "add .", "commit -qm saved"} {
			mustRun(t, dir, "git", strings.Fields("-c user.name=a -c user.email=a@example.com "+args)...)
		}
		want := []string{
			"no-effect metadata[0].labels.team",
			`ignore_changes = [metadata[0].labels["é🙂"], metadata[0].labels["team"]]`,
			"ignore_changes = [" + image + "]",
			"ignore_changes = [" + image + ", spec[0].replicas]",
			"Edits here are not applied to the existing object, because of the entry " + image + " at " + name + ":16.",
			"edit-is-ignored 3",
		}
		got := mustRun(t, dir, "nvim", "--clean", "-l", script, setUp, name)
		if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(got), "\n")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != saved {
			t.Errorf("%s was written", name)
		}
	}
}
