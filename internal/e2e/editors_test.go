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

const deployment = `resource "kubernetes_deployment_v1" "web" {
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
	return mustRun(t, dir, "nvim", "--headless", "-n", "-u", writeFile(t, home, "init.lua", setup.String()),
		"-l", writeFile(t, home, "script.lua", script))
}

// The script uses Neovim's own commands, and stands in only for the menus and the floating window.
const session = `
	local function await(what, happened) assert(vim.wait(60000, happened), "no " .. what) end
	local function say(...) io.write(table.concat({ ... }, " "), "\n") end
	local function list() return vim.trim(vim.fn.getline(16)) end
	local function finding(rule)
		local found
		await(rule, function()
			found = vim.iter(vim.diagnostic.get(0)):find(function(d) return d.code == rule end)
			return found ~= nil
		end)
		say(rule, vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1])
		vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
	end
	local function act(title)
		local before = list()
		vim.ui.select = function(choices, _, choose)
			choose(vim.iter(choices):find(function(choice) return vim.startswith(choice.action.title, title) end))
		end
		vim.lsp.buf.code_action()
		await(title, function() return list() ~= before end)
		say(list())
	end

	vim.cmd.edit(vim.fn.fnameescape(name))
	await("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

	vim.fn.setline(16, '    ignore_changes = [metadata[0].labels["é🙂"], metadata[0].labels.team]')
	finding("no-effect")
	act("Write")

	vim.fn.setline(16, "    ignore_changes = [spec[0].template[0].spec[0].container[1].im ")
	vim.fn.cursor(16, #vim.fn.getline(16))
	local offered
	vim.api.nvim_get_mode = function() return { mode = "i" } end
	vim.fn.complete = function(column, items) offered = { column, items[1] } end
	vim.lsp.omnifunc(1, "")
	await("completion", function() return offered ~= nil end)
	vim.fn.setline(16, vim.fn.getline(16):sub(1, offered[1] - 1) .. offered[2].word .. "]")
	say(list())

	vim.fn.cursor(4, 5)
	act("Ignore changes to this")

	vim.fn.cursor(10, 11)
	local shown
	vim.lsp.util.open_floating_preview = function(lines) shown = lines; return 0, 0 end
	vim.lsp.buf.hover()
	await("hover", function() return shown ~= nil end)
	say(shown[1])

	vim.fn.setline(4, "    replicas = 3")
	finding("edit-is-ignored")
`

func TestNeovimUsesTheLanguageServer(t *testing.T) {
	useTools(t)
	const image = "spec[0].template[0].spec[0].container[1].image"
	for name, saved := range map[string]string{
		"main.tf": deployment, "my é#1.tofu": strings.ReplaceAll(deployment, "\n", "\r\n"),
	} {
		dir := t.TempDir()
		writeFile(t, dir, name, saved)
		for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm saved"} {
			mustRun(t, dir, "git", strings.Fields(args)...)
		}
		want := []string{
			"no-effect metadata[0].labels.team",
			`ignore_changes = [metadata[0].labels["é🙂"], metadata[0].labels["team"]]`,
			"ignore_changes = [" + image + "]",
			"ignore_changes = [" + image + ", spec[0].replicas]",
			"Edits here are not applied to the existing object, because of the entry " + image + " at " + name + ":16.",
			"edit-is-ignored 3",
		}
		got := inNeovim(t, dir, "local name = [["+name+"]]"+session)
		if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(got), "\n")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != saved {
			t.Errorf("%s was written", name)
		}
	}
}
