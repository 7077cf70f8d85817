package cli

import (
	"regexp"
	"strconv"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/source"
)

// readEntryAt turns --at into an entry, a resource and a target.
func (run *invocation) readEntryAt() error {
	if len(run.args)+len(run.entries)+len(run.presets)+len(run.types)+len(run.resources) > 0 || run.onProvider || run.modules != nil {
		return usage("--at names the entry and its resource, so it takes no other entry, target or selection")
	}
	// A column may follow, as in the places that tfignore and editors print.
	place := regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(:\d+)?:?$`).FindStringSubmatch(run.at)
	if place == nil {
		return usage("--at takes FILE:LINE, as in main.tf:12")
	}
	line, _ := strconv.Atoi(place[2])
	src, err := source.Read(place[1], source.MaxBytes)
	if err != nil {
		return err
	}
	address, entry, err := mend.EntryAt(place[1], src, line)
	run.entries, run.resources, run.args = []string{entry}, []string{address}, []string{place[1]}
	return err
}
