package task

import (
	"io"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// JoinQuotedLines gives the task the records of a CSV file, as input.File.OpenJoined has them, in place of
// its lines. Only the start of the file shows where records start, so the first split gets them all.
// It is for a Mapper's Setup.
func (m *Map) JoinQuotedLines() error {
	f := m.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.isJoined {
		return nil
	}
	split, err := f.reader.Split, error(nil)
	if split == nil { // Hadoop fails a mapper that leaves its input unread
		for _, err := range input.Blocks(f.next) {
			if err != nil {
				return err
			}
		}
		split, err = m.split()
	}
	f.isJoined, f.ahead, f.err = true, nil, io.EOF
	if split == nil || split.Start > 0 {
		return err
	}
	joined, err := split.File.OpenJoined()
	if f.err = err; err == nil {
		f.source, joined.Lease = joined, &f.lease
	}
	return err
}
