// Command tfignore writes exact ignore_changes entries into Terraform and
// OpenTofu code, and checks the ones that are there.
package main

import (
	"os"

	"github.com/tfignore/tfignore/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
