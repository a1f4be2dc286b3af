//go:build !linux

package child

import "os"

// enlarge does nothing: only Linux lets a program size a pipe.
func enlarge(*os.File) {}
