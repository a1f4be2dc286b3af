// Localrun runs a job, or any Hadoop Streaming command line, on this machine.
package main

import (
	"github.com/switchyard/switchyard/lib/jobfile"
	"github.com/switchyard/switchyard/lib/mr"
)

func main() { mr.Command("localrun", jobfile.Load) }
