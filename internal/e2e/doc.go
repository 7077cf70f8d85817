// Package e2e tests tfignore against real OpenTofu, Terraform, providers, Helm,
// pre-commit, and a Kubernetes API server and an AWS emulator on loopback. The
// tests have the build tag e2e; scripts/e2e installs the tools and runs them.
package e2e
