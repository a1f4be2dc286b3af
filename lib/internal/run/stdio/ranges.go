package stdio

import (
	"context"
	"fmt"
	"path"
	"strings"
)

const rangeFileFormat = "input-%d.%d.ranges"

// RangeFile names one of the files that list an input's ranges for Hadoop.
// By that name a mapper knows which input it has.
func RangeFile(input, part int) string { return fmt.Sprintf(rangeFileFormat, input+1, part+1) }

// listedInput is the reverse of RangeFile.
func (p *Process) listedInput(uri string) (input int, isList bool) {
	var number, part int
	_, err := fmt.Sscanf(path.Base(uri), rangeFileFormat, &number, &part)
	return number - 1, err == nil && 0 < number && number <= len(p.Job.Inputs) && p.Job.Inputs[number-1].Source != nil
}

// PrintRanges lists the ranges of the mapper's input, as its stdin should.
func (p *Process) PrintRanges(ctx context.Context) error {
	input, err := p.Job.InputNamed(p.Source)
	if err != nil {
		return err
	}
	source := p.Job.Inputs[input].Source
	if source == nil {
		return fmt.Errorf("input %s is read from files; only a table has ranges", p.Job.InputName(input))
	}
	ranges, err := source.Ranges(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(p.Stdout, strings.Join(ranges, "\n"))
	return err
}
