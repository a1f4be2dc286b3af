// Mapper is a job's map step, for Hadoop Streaming or a shell pipe.
package main

import (
	"github.com/switchyard/switchyard/lib/jobfile"
	"github.com/switchyard/switchyard/lib/mr"
)

func main() { mr.Command("mapper", jobfile.Load) }
