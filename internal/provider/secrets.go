package provider

import (
	"strings"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/schema"
)

var secretName = parallel.Regexp(
	`passw|passphrase|secret|token|credential|sensitive|connection_?string|(private|access|api|shared)_?key`)

// MayBeSecret reports whether a provider is likely to call a value sensitive. The stored schemas do not say, so it
// goes by names.
func MayBeSecret(resourceType string, path schema.Path) bool {
	return resourceType == "aws_ssm_parameter" ||
		secretName().MatchString(resourceType+" "+strings.ToLower(path.String()))
}
