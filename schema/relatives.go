package schema

// relative is a provider whose schema stands in for one at another address.
type relative struct {
	source string
	// best is the closest fit that the stand-in can have.
	best Fit
}

// relatives is asked only about an address that has no schema of its own.
var relatives = map[string]relative{
	// These share their code and their version numbers.
	"hashicorp/google-beta": {"hashicorp/google", SameMajor},
	"hashicorp/github":      {"integrations/github", SameMajor},
	"hashicorp/oci":         {"oracle/oci", SameMajor},
	"mrparkers/keycloak":    {"keycloak/keycloak", SameMajor},

	// The two have been developed apart since the fork.
	"gavinbunney/kubectl": {"alekc/kubectl", OtherMajor},

	// A module that names no source gets these addresses. It was written for
	// Terraform 0.12, or a wrapper supplies the source, so the version is a guess.
	"hashicorp/docker":     {"kreuzwerker/docker", OtherMajor},
	"hashicorp/grafana":    {"grafana/grafana", OtherMajor},
	"hashicorp/keycloak":   {"keycloak/keycloak", OtherMajor},
	"hashicorp/kubectl":    {"alekc/kubectl", OtherMajor},
	"hashicorp/postgresql": {"cyrilgdn/postgresql", OtherMajor},
	"hashicorp/rancher2":   {"rancher/rancher2", OtherMajor},
	"hashicorp/restapi":    {"mastercard/restapi", OtherMajor},
}

// newerMajors holds the released major versions that are newer than any snapshot.
// Init takes such a one wherever the constraint admits it.
var newerMajors = map[string]int{"integrations/github": 6}

func atBest(matches []Match, best Fit) []Match {
	for i := range matches {
		matches[i].Fit = min(matches[i].Fit, best)
	}
	return matches
}
