package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// gitHub prints workflow commands, which GitHub Actions shows beside the code. It shows
// only ten of a level, and its log drops the properties, so the summary comes first and each message repeats them.
func gitHub(r outcome.Result, _ Style) string {
	var text strings.Builder
	for _, a := range slices.Concat(caveat(r), annotations(r), asides(r)) {
		place := ""
		if a.File != "" {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,",
				escapeControls(commandProperty.Replace(filepath.ToSlash(a.File))), a.region.StartLine,
				a.region.StartColumn)
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", strings.Replace(a.level, "note", "notice", 1), place, a.rule,
			plain(commandData.Replace(filepath.ToSlash(a.position())+": "+a.rule+": "+a.inFull())))
	}
	return text.String()
}

// escapeControls keeps a name from sending commands to a terminal that shows the log.
func escapeControls(name string) string { return controls().ReplaceAllStringFunc(name, url.PathEscape) }

var controls = parallel.Regexp(`\p{Cc}`)
