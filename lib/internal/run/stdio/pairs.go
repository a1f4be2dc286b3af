package stdio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/wire"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// Escapes can make a pair's line several times as long as its record.
const maxPairLine = 8 * input.DefaultMaxLine

// A block is whole lines of stdin, or the error that ended it.
type block struct {
	lines     []byte
	firstLine int64
	err       error
	// decoded is set for a long line, which is borrowed and not copied. It is closed to give that back.
	decoded chan struct{}
}

// readPairs moves all of stdin into the shuffles, and shows it to the audit.
func (p *Process) readPairs(ctx context.Context, pairs *task.Shuffles, audit *marker.Audit) error {
	group, ctx := errgroup.WithContext(ctx)
	blocks, spent := make(chan block), make(chan []byte, budget.Workers(p.Memory)+1)
	// Nothing waits for this goroutine, because a read of stdin cannot be interrupted.
	go readBlocks(ctx, p.Stdin, blocks, spent)
	for range budget.Workers(p.Memory) {
		group.Go(func() error {
			// The mappers have combined already, and Reduce does the rest.
			out := pairs.NewRouter()
			err := decodeBlocks(ctx, blocks, spent, out, audit)
			return errors.Join(err, out.Close())
		})
	}
	return group.Wait()
}

func readBlocks(ctx context.Context, stdin io.Reader, blocks chan<- block, spent <-chan []byte) {
	defer close(blocks)
	send := func(b block) error {
		select {
		case blocks <- b:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	reader := input.NewReader(stdin)
	reader.Name, reader.KeepBOM, reader.MaxLine = "stdin", true, maxPairLine
	err := reader.Each(func(lines []byte) error {
		if input.IsLong(lines) {
			b := block{lines: lines, firstLine: reader.Line(), decoded: make(chan struct{})}
			err := send(b)
			if err == nil {
				<-b.decoded
			}
			return err
		}
		var buffer []byte
		select {
		case buffer = <-spent:
		default:
		}
		return send(block{lines: append(buffer[:0], lines...), firstLine: reader.Line()})
	})
	if err != nil {
		_ = send(block{err: err}) // it fails only if the workers have ended
	}
}

func decodeBlocks(ctx context.Context, blocks <-chan block, spent chan<- []byte, out *task.Router, audit *marker.Audit) error {
	var decoder wire.Decoder
	for out.Err() == nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case b, more := <-blocks:
			if !more {
				return context.Cause(ctx)
			}
			err := decodeBlock(b, &decoder, out, audit)
			if b.decoded != nil {
				decoder = wire.Decoder{} // its buffers have grown to the line's size
				close(b.decoded)
			} else if err == nil {
				spent <- b.lines
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func decodeBlock(b block, decoder *wire.Decoder, out *task.Router, audit *marker.Audit) error {
	if b.err != nil {
		return b.err
	}
	add := out.Add
	var lines, size int64
	for number, rest := b.firstLine, b.lines; len(rest) > 0; number++ {
		line := rest[:bytes.IndexByte(rest, '\n')]
		rest = rest[len(line)+1:]
		if marker.Is(line) {
			if err := audit.Marker(line); err != nil {
				return fmt.Errorf("stdin, line %d: %w", number, err)
			}
			continue
		}
		if err := decoder.Decode(line, add); err != nil {
			return fmt.Errorf("stdin, line %d, %.80q: %w", number, line, err)
		}
		lines, size = lines+1, size+int64(len(line))+1
	}
	audit.Data(lines, size)
	return nil
}
