package parquet

import (
	"fmt"
	"math/bits"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/format/columnar"
)

// A source is one goroutine's access to a file, and the columnar.Source of a row group.
type source struct {
	*file
	columnar.Budget
	group    *rowGroup
	readSize int
	open     []*leaf
	buffers  []*buffer
	inflater *columnar.Inflater // nil until a page needs it
}

// Inflaters and buffers are costly to make, so row groups hand them on.
var (
	inflaters = sync.Pool{New: func() any { return new(columnar.Inflater) }}
	spares    [bits.UintSize]sync.Pool // by the bits of their size
)

func (f *file) Open(group int, fields []*columnar.Field, memory int64) (columnar.Reader, error) {
	leaves := 0
	for _, field := range fields {
		f.nodes[field.ID].eachLeaf(func(*node) { leaves++ })
	}
	s := &source{file: f, Budget: columnar.Budget{Free: memory}, group: &f.footer.RowGroups[group], readSize: columnar.ReadSize(memory, leaves)}
	return columnar.NewReader(s, fmt.Sprint("Parquet row group ", group+1), s.group.NumRows, fields, memory)
}

func (s *source) OpenColumn(field *columnar.Field) columnar.ColumnReader {
	s.Reserve(columnar.VectorBytes)
	n := s.nodes[field.ID]
	if n.Shape == columnar.Primitive {
		return s.openLeaf(n)
	}
	return s.openNested(n)
}

func (s *source) CheckEnds() {
	for _, l := range s.open {
		if s.group.NumRows > 0 && (l.left > 0 || l.unread > 0 || l.ahead > 0) {
			s.Damaged("column %s has more values than there are rows", l.node.Name)
		}
	}
}

func (s *source) Close() {
	const largestSpare = 4 << 20
	if s.inflater != nil {
		inflaters.Put(s.inflater)
	}
	for _, b := range s.buffers {
		if data := *b; cap(data) <= largestSpare {
			spares[bits.Len(uint(cap(data)))].Put(&data)
		}
	}
	s.inflater, s.buffers = nil, nil
}

// A buffer has swar.Overhang bytes past its data, so that decoders may load whole words.
type buffer []byte

// resize gives a buffer n bytes, or none if it fails. What it held is lost if it has to grow.
func (s *source) resize(b *buffer, n int) []byte {
	if need := n + swar.Overhang; cap(*b) < need {
		if *b == nil {
			s.buffers = append(s.buffers, b)
		}
		// Pages are much alike, so a margin spares most growing.
		size := need + min(need/8, 1<<20)
		spare, _ := spares[bits.Len(uint(size))].Get().(*buffer)
		if spare != nil && need <= cap(*spare) {
			size = cap(*spare)
		}
		switch {
		case !s.Reserve(size - cap(*b)):
			return nil
		case spare != nil && cap(*spare) == size:
			*b = *spare
		default:
			*b = make([]byte, size)
		}
	}
	return (*b)[:n]
}

// grow gives a slice n elements of so many bytes, or none if it fails. What it held may be lost.
func grow[T any](s *source, slice *[]T, n, bytes int) []T {
	if more := n - cap(*slice); more > 0 {
		if !s.Reserve(more * bytes) {
			return nil
		}
		*slice = make([]T, n)
	}
	return (*slice)[:n]
}
