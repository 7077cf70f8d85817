package cli

import (
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

func (run *invocation) validateStdin() error {
	switch {
	case run.stdinName == "" && slices.Contains(run.args, "-"):
		return usage("- needs --stdin-filename NAME, since a file is checked together with its directory")
	case run.stdinName == "":
	case len(run.args) > 0 && !slices.Equal(run.args, []string{"-"}):
		return usage("with --stdin-filename, the only target is -")
	case run.modules != nil:
		return usage("--stdin-filename checks one file, so it cannot take --modules")
	case run.write && !run.diff && run.format != formatText:
		return usage("the fixed text and --format ", run.format, " cannot share stdout")
	case term.IsTerminal(int(os.Stdin.Fd())):
		return usage("--stdin-filename reads the file's text from a pipe, and stdin is a terminal")
	}
	return nil
}

// readBuffer makes the text on stdin the only target, in the place of its file.
func (run *invocation) readBuffer(w *workspace.Workspace) (_ *workspace.Workspace, text []byte, err error) {
	read := func() ([]byte, error) { return source.ReadStream(run.stdinName, os.Stdin, source.MaxBytes) }
	if text, err = untilInterrupted(run.ctx, read); err != nil {
		return nil, nil, err
	}
	run.args = []string{run.stdinName}
	w, err = w.WithBuffer(run.stdinName, text)
	return w, text, err
}

// fixedBuffer returns the text with its fixes. Without any it is the text as it
// came, since an editor puts whatever is printed in the buffer's place.
func fixedBuffer(text []byte, out *outcome.Outcome) string {
	mended, _ := out.Mended()
	for _, finding := range mended {
		finding.Fix.Applied = true
	}
	if len(out.Files) > 0 {
		text = out.Files[0].After
	}
	return string(text)
}
