// Package jobs holds the built-in job files.
package jobs

import "embed"

// Files has one NAME.toml for each built-in job.
//
//go:embed *.toml
var Files embed.FS
