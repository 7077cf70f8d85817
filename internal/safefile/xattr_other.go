//go:build unix && !linux && !darwin

package safefile

import "os"

// Releases are built for Linux, macOS and Windows. Each other system keeps ACLs in a way of its own.
func copyAttributes(*os.File, string) error { return nil }
