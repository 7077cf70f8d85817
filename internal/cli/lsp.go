package cli

import (
	"os"

	"golang.org/x/term"

	"github.com/tfignore/tfignore/internal/lsp"
	"github.com/tfignore/tfignore/schema"
)

func lspCommand() *command {
	return &command{
		name: "lsp", summary: "serve findings, completion, fixes and hover to an editor",
		about: "An editor starts it, and speaks the Language Server Protocol on stdin and stdout.\n" +
			"It runs no plan and no Terragrunt, and writes no file.",
		examples: "tfignore lsp",
		show:     (*invocation).serve,
	}
}

func (run *invocation) serve() error {
	switch {
	case len(run.args) > 0:
		return usage("lsp takes no target, since the editor names the files")
	case term.IsTerminal(int(os.Stdin.Fd())):
		return usage("lsp is for an editor to start, and stdin is a terminal; tfignore check prints the same findings")
	}
	return lsp.Serve(run.ctx, os.Stdin, os.Stdout, func() (*schema.Catalog, error) { return run.catalog() })
}
