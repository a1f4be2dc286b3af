// Reducer is a job's reduce step: it sends each row to its named file or table, exactly once.
package main

import (
	"github.com/switchyard/switchyard/lib/jobfile"
	"github.com/switchyard/switchyard/lib/mr"
)

func main() { mr.Command("reducer", jobfile.Load) }
