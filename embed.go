// Package goasan holds the source of goasan's runtime, for the command to embed.
// The command is in cmd/goasan, and the API for programs in package poisoner.
package goasan

import "embed"

// Runtime is the code that is linked into checked programs.
//
//go:embed shadow heap poisoner internal/rt
var Runtime embed.FS
