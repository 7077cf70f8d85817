package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/policy"
)

// choices holds the words that may follow a flag or a command.
func choices() [][2]string {
	presets := strings.Join(policy.PresetNames(), " ")
	return [][2]string{
		{"--format", strings.Join(formatNames(), " ")}, {"--color", strings.Join(colours, " ")}, {"--preset", presets},
		{"presets", presets}, {"schema", "list pull"}, {"completion", "bash zsh fish"},
	}
}

func (run *invocation) completion() error {
	switch strings.Join(run.args, " ") {
	case "bash":
		run.print(fmt.Sprintf(bashScript, wordCases()))
	case "zsh":
		run.print(fmt.Sprintf(zshScript, wordCases()))
	case "fish":
		run.print(fishScript())
	default:
		return usage("give bash, zsh or fish")
	}
	return nil
}

const bashScript = `_tfignore() {
  local command=${COMP_WORDS[1]} previous=${COMP_WORDS[COMP_CWORD-1]} current=${COMP_WORDS[COMP_CWORD]} offers=
  [ "$COMP_CWORD" -eq 1 ] && command=
%s  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}
complete -o default -F _tfignore tfignore
`

const zshScript = `#compdef tfignore
_tfignore() {
  local command=$words[2] previous=$words[CURRENT-1] current=$words[CURRENT] offers=
  (( CURRENT == 2 )) && command=
%s  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}
if [[ $funcstack[1] == _tfignore ]]; then _tfignore "$@"; else compdef _tfignore tfignore; fi
`

// wordCases sets $offers in the syntax that bash and zsh share.
func wordCases() string {
	text := "  case \"$command:$previous:$current\" in\n"
	text += fmt.Sprintf("    :*) offers='%s --help --version' ;;\n", strings.Join(commandNames(), " "))
	for _, c := range commands() {
		flags := flagNames(c.flagSet(&options{}))
		text += fmt.Sprintf("    %s:*:-*) offers='%s' ;;\n", c.name, strings.Join(flags, " "))
	}
	for _, choice := range choices() {
		pattern := "*:" + choice[0]
		if !strings.HasPrefix(choice[0], "-") {
			pattern = choice[0] + ":" + choice[0]
		}
		text += fmt.Sprintf("    %s:*) offers='%s' ;;\n", pattern, choice[1])
	}
	return text + "  esac\n"
}

func fishScript() string {
	quote := strings.NewReplacer(`\`, `\\`, "'", `\'`, "`", "").Replace
	offers := map[string]string{}
	for _, choice := range choices() {
		offers[choice[0]] = choice[1]
	}
	var text strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&text, "complete -c tfignore -n __fish_use_subcommand -f -a %s -d '%s'\n", c.name, quote(c.summary))
		inCommand := fmt.Sprintf("complete -c tfignore -n '__fish_seen_subcommand_from %s'", c.name)
		if words := offers[c.name]; words != "" {
			fmt.Fprintf(&text, "%s -f -a '%s'\n", inCommand, words)
		}
		c.flagSet(&options{}).VisitAll(func(flag *pflag.Flag) {
			fmt.Fprintf(&text, "%s -l %s -d '%s'", inCommand, flag.Name, quote(flag.Usage))
			if flag.Shorthand != "" {
				text.WriteString(" -s " + flag.Shorthand)
			}
			if words := offers["--"+flag.Name]; words != "" {
				fmt.Fprintf(&text, " -x -a '%s'", words)
			} else if flag.NoOptDefVal == "" {
				text.WriteString(" -r")
			}
			text.WriteString("\n")
		})
	}
	return text.String()
}
