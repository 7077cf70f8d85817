package cli

import (
	"fmt"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

type command struct {
	name, arguments, summary string
	about, examples          string
	flags                    string // names from flagGroups
	// flagHelp describes the flags that mean something else for this command.
	flagHelp map[string]string
	// A command has one of these. Run returns a result for finish, and show prints what it has looked up.
	run  func(*invocation) (outcome.Result, error)
	show func(*invocation) error
}

const (
	writeFlags  = " write diff dry-run check "
	selectFlags = " type resource exclude "
	entryFlags  = " entry preset "

	entryHelp = `An ENTRY is read leniently and written exactly: leave out [0], use [*] for every
written element or ["name"] for one, and start with **. for any depth. Put single
quotes around it. A TARGET is a file or a directory; the default is the current one.`
)

func commands() []*command {
	return []*command{{
		name: "add", arguments: "ENTRY [TARGET...]", summary: "insert the entry wherever it fits",
		about: entryHelp + "\nWithout -w, it prints a diff and writes nothing.",
		examples: `tfignore add --narrow 'spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]' -w
tfignore add 'tags["hostname"]' -t 'aws_*' --comment 'set by the inventory'
tfignore add '**.container["sidecar"].image' -r kubernetes_deployment_v1.web
tfignore add --at main.tf:12
tfignore add --preset hpa --preset kubectl-restart envs/prod
tfignore add --on-provider 'metadata.annotations["autopilot.gke.io/*"]'
tfignore add --reuse-values 'set["image.tag"]'`,
		flags: writeFlags + verifyFlags + entryFlags + selectFlags +
			"at narrow from-parent comment unverified on-provider on-manifest plan reuse-values modules schema format",
		run: (*invocation).add,
	}, {
		name: "narrow", arguments: "ENTRY [TARGET...]", summary: "replace a broader entry by this one",
		about: entryHelp + "\nWith --plan and no ENTRY, " +
			"each map that is ignored whole is narrowed to the live keys\nthat the configuration does not set.",
		examples: `tfignore narrow -e 'tags["CreatedOn"]' -e 'tags["CreatedBy"]' -w
tfignore narrow --plan plan.json`,
		flags: writeFlags + verifyFlags + entryFlags + selectFlags +
			"plan from-parent comment unverified modules schema format",
		run: (*invocation).narrowEntries,
	}, {
		name: "remove", arguments: "ENTRY [TARGET...]", summary: "take the entry out",
		about: entryHelp + "\nAn emptied list and lifecycle block go too, unless they hold comments.",
		examples: `tfignore remove 'tags["hostname"]' -w
tfignore remove --on-provider --preset gke`,
		flags: writeFlags + verifyFlags + entryFlags + selectFlags +
			"on-provider on-manifest modules module-entries unverified schema format",
		run: (*invocation).remove,
	}, fromPlanCommand(), quietCommand(), auditCommand(), onceCommand(), checkCommand(), listCommand(), {
		name: "paths", arguments: "TYPE [WORD]", summary: "show every ignorable path of a resource type",
		about: "[0] stands for any position and [\"KEY\"] for any key. WORD keeps the paths that contain it.\n" +
			"The provider's version is the one that the current directory uses.",
		examples: "tfignore paths kubernetes_deployment_v1 annotations",
		flags:    "schema format",
		show:     (*invocation).paths,
	}, {
		name: "presets", arguments: "[NAME]", summary: "show known outside writers and their entries",
		examples: "tfignore presets\ntfignore presets hpa",
		flags:    "format",
		show:     (*invocation).showPresets,
	}, {
		name: "schema", arguments: "list | pull [DIR]",
		summary:  "show the schemas at hand, or cache the installed providers' own",
		about:    "Pull runs terraform or tofu in DIR, which must have had init.\n$TFIGNORE_CACHE_DIR moves the cache.",
		examples: "tfignore schema list\nterraform init && tfignore schema pull",
		flags:    "binary schema format",
		show:     (*invocation).schemas,
	}, lspCommand(), {
		name: "completion", arguments: "bash | zsh | fish", summary: "print a completion script",
		examples: "source <(tfignore completion bash)\nsource <(tfignore completion zsh)\n" +
			"tfignore completion fish | source",
		show: (*invocation).completion,
	}}
}

func commandNames() []string { return lists.Map(commands(), func(c *command) string { return c.name }) }

func overview() string {
	var text strings.Builder
	text.WriteString("tfignore writes exact lifecycle ignore_changes entries into Terraform and OpenTofu code.\n\n" +
		"Usage:\n")
	for _, c := range commands() {
		fmt.Fprintf(&text, "  tfignore %-10s %-18s %s\n", c.name, c.arguments, c.summary)
	}
	text.WriteString(`
Examples:
  tfignore add --narrow 'spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]'
  tfignore add 'tags["hostname"]' -t 'aws_*' -w
  terraform show -json plan.out | tfignore from-plan -

Nothing is written without -w. Exit codes: 0 done, 1 needs a person, 2 could not run.
tfignore COMMAND --help shows a command's flags, and tfignore --version the version.
`)
	return text.String()
}

func (c *command) helpText() string {
	text := fmt.Sprintf("Usage: tfignore %s %s [flags]\n\n%s%s.\n", c.name, c.arguments, strings.ToUpper(c.summary[:1]),
		c.summary[1:])
	if c.about != "" {
		text += "\n" + c.about + "\n"
	}
	return text + "\nExamples:\n  " + strings.ReplaceAll(c.examples, "\n", "\n  ") + "\n" + c.flagTable()
}
