package bind

import (
	"errors"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/suggest"
)

// Tables that each read the one before twice would double the plan at every step. So a job has
// a bound on its work, in which a column or a part of an expression counts as 1.
const (
	tableWork = 1000
	maxWork   = 4000 * tableWork
)

// maxSize allows for the conditions that are built around an expression.
const maxSize = 1 << 18

var errTooLarge = errors.New("the expression is too large")

func (b *Binder) spend(work int) error {
	if b.work += work; b.work > maxWork {
		return errors.New("the job is too large once every use of a WITH or an output is written out; make it two jobs")
	}
	return nil
}

// Table returns a new copy of an input or an output. It suggests one of the others too, for a name that is unknown.
func (b *Binder) Table(name string, others ...string) (*Table, error) {
	if err := b.spend(tableWork); err != nil {
		return nil, err
	}
	t, err := b.Open(name)
	if t == nil && err == nil {
		err = suggest.Unknown("table", name, slices.Concat(others, b.Names))
	}
	return t, err
}
