package task

import (
	"bytes"
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A tolerated record crosses the shuffle like any pair, so that it is written
// once however often its map task runs. Its key starts with this field.
var rejectField = tuple.AppendKeyText(nil, []byte("\xff\xfe switchyard rejects"))

func isReject(key []byte) bool { return bytes.HasPrefix(key, rejectField) }

func (m *Map) reject(line []byte, bad BadRecord) error {
	place, err := m.place()
	if err != nil {
		return err
	}
	m.Tally.Rejected++
	if m.Job.MaxBadRecords == 0 {
		return fmt.Errorf("%s: %w", place, bad)
	}
	if m.Rejected.Add(1) > m.Job.MaxBadRecords {
		return fmt.Errorf("%s: %w; that is more bad records than the %d that max_bad_records allows", place, bad, m.Job.MaxBadRecords)
	}
	key := tuple.AppendKeyText(bytes.Clone(rejectField), []byte(m.Origin.Name))
	key = tuple.AppendKeyInt(append(key, tuple.Divider), m.linesBefore+m.line)
	row := append(sink.AppendEscaped(nil, []byte(place)), '\t')
	row = append(sink.AppendEscaped(row, []byte(bad)), '\t')
	row = append(sink.AppendEscaped(row, line), '\n')
	m.Out.Add(key, tuple.AppendValueText(tuple.StartValue(nil), row))
	return nil
}

func (r *Reduce) copyReject() error {
	var row tuple.Field
	_, fields := tuple.SplitValue(r.Span.Value())
	tuple.Decode(&row, fields)
	rows := r.Rows(len(r.Job.Outputs), nil)
	r.More = r.Span.Next()
	return r.Append(rows, append(rows.Bytes, row.Text...))
}
