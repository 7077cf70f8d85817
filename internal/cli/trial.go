package cli

import "github.com/spf13/pflag"

const verifyFlags = " "

// trialFlags holds the flags of the commands that run plans.
type trialFlags struct {
	planArgs []string
}

func (o *trialFlags) defineFlag(*pflag.FlagSet, string) {}

func (run *invocation) takesPlanArgs() bool { return false }

func quietCommand() *command { return &command{name: "quiet"} }

func auditCommand() *command { return &command{name: "audit"} }
