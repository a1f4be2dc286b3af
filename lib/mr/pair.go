package mr

import (
	"errors"

	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A Pair is a key and a value on their way to Reduce. Give it key fields, then
// any sort fields, then any value fields, and Emit it. It copies what it is given.
//
// Pairs with the same key fields form a group, and sort fields order a group's
// values. Both sort NULL first, numbers by value and text by its bytes.
type Pair struct {
	mapper *Mapper
	buffer []byte // the shuffle's own, which ends with this pair so far
	value  int    // where the value starts in it
	stage  stage
}

// A stage is the kind of field that a pair was last given.
type stage uint8

const (
	idle stage = iota
	inKey
	inSort
	inValue
)

var errFieldOrder = errors.New("a pair takes key fields, then sort fields, then value fields, and then one Emit")

// Key starts a pair whose first key field is text.
func (m *Mapper) Key(text []byte) *Pair { return m.Pair().Key(text) }

// Pair starts a pair with no fields. A Mapper builds one pair at a time.
func (m *Mapper) Pair() *Pair {
	p := &m.pair
	if p.stage != idle {
		m.fail(errPairNotEmitted)
	}
	p.buffer, p.stage = m.task.Out.Begin(), inKey
	return p
}

// Key adds a key field of text.
func (p *Pair) Key(text []byte) *Pair {
	p.buffer = tuple.AppendKeyText(p.forKey(), text)
	return p
}

// KeyInt adds a key field that is a number.
func (p *Pair) KeyInt(n int64) *Pair {
	p.buffer = tuple.AppendKeyInt(p.forKey(), n)
	return p
}

// KeyNull adds a key field that is NULL.
func (p *Pair) KeyNull() *Pair {
	p.buffer = tuple.AppendNull(p.forKey())
	return p
}

// Sort adds a sort field of text.
func (p *Pair) Sort(text []byte) *Pair {
	p.buffer = tuple.AppendKeyText(p.forSort(), text)
	return p
}

// SortInt adds a sort field that is a number.
func (p *Pair) SortInt(n int64) *Pair {
	p.buffer = tuple.AppendKeyInt(p.forSort(), n)
	return p
}

// SortNull adds a sort field that is NULL.
func (p *Pair) SortNull() *Pair {
	p.buffer = tuple.AppendNull(p.forSort())
	return p
}

// Bytes adds a value field of text.
func (p *Pair) Bytes(text []byte) *Pair {
	p.buffer = tuple.AppendValueText(p.forValue(), text)
	return p
}

// Int adds a value field that is a number.
func (p *Pair) Int(n int64) *Pair {
	buffer := p.forValue()
	p.buffer = tuple.AppendValueInt(buffer, p.value, n)
	return p
}

// Null adds a value field that is NULL.
func (p *Pair) Null() *Pair {
	p.buffer = tuple.AppendNull(p.forValue())
	return p
}

// Emit sends the pair, unless a field of this line has failed to parse.
func (p *Pair) Emit() {
	buffer := p.forValue()
	if p.stage = idle; p.mapper.err == nil {
		p.mapper.task.Out.Commit(buffer, p.value)
	}
}

func (p *Pair) forKey() []byte {
	if p.stage != inKey {
		p.mapper.err = errFieldOrder
	}
	return p.buffer
}

func (p *Pair) forSort() []byte {
	if p.stage == inKey {
		p.stage = inSort
		return append(p.buffer, tuple.Divider)
	}
	if p.stage != inSort {
		p.mapper.err = errFieldOrder
	}
	return p.buffer
}

func (p *Pair) forValue() []byte {
	if p.stage == inValue {
		return p.buffer
	}
	if p.stage == idle {
		p.mapper.err = errFieldOrder
	}
	p.stage, p.value = inValue, len(p.buffer)
	return tuple.StartValue(p.buffer)
}
