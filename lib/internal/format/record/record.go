// Package record turns lines of text into typed values.
//
// A Format says what an input holds. A Parser settles from the file's head
// whatever the Format leaves open (delimiter, header, title) and then reads the
// lines of one split. It cuts each line into Fields, by delimiter or by pattern,
// and a Converter makes Values of those. A source that has no lines needs only
// the Converter.
package record

import (
	"errors"
	"fmt"

	"golang.org/x/text/encoding"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record/pattern"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// Limits on what a Format or a line may hold.
const (
	MaxFields = 10000 // fields in a line
	MaxFooter = 10000 // lines
)

// Unused is the Slot of a column that nothing reads.
const Unused = -1

// A Column is a named or numbered part of a record.
type Column struct {
	Name string // empty if the column is known by position alone
	column.Type
	Field int  // position among the fields, from 0, unless a header says otherwise
	Pair  bool // a date field and the time field after it
	Slot  int  // where its Value goes, or Unused
	// Coarse means that only a time's date and hour matter, so that it may have
	// more places than a Stamp holds.
	Coarse bool
	// Clock, if it is set, reads the column's times in place of the Format's.
	Clock *Clock
	// Untyped means that the column is text only because it was given no type,
	// and Ordered that the job takes its min or max all the same.
	Untyped, Ordered bool
}

// End returns the position after the column's last field.
func (c Column) End() int {
	if c.Pair {
		return c.Field + 2
	}
	return c.Field + 1
}

// A HeaderRule says whether files have a row of column names.
type HeaderRule uint8

// The header rules.
const (
	MaybeHeader HeaderRule = iota // a row that names the columns is a header
	HasHeader                     // there is one, perhaps below a title
	NoHeader                      // every row is data
)

// A Format describes an input. Parsers share it and never change it.
type Format struct {
	Columns []Column
	Width   int  // fields that a line must have
	Open    bool // it may have more

	// Ragged means that rows may differ in width, and that missing fields are NULL.
	Ragged bool

	Dialect    Dialect
	Delimiter  string // empty means that the head of each file tells
	Quote      byte   // 0 means none
	Escape     EscapeRule
	Header     HeaderRule
	Units      UnitsRule
	CheckName  func(name string) error // if set, it may refuse a column of the header
	Comment    string                  // starts the lines that are not data
	Footer     int                     // last lines that are not data, not counting blank ones
	KeepSpaces bool
	TrimQuoted bool // trim in any dialect, and inside quotes too
	// These say that a setting is the user's word, and no default.
	QuoteGiven, FooterGiven, NullsGiven bool

	Pattern       *pattern.Pattern // if set, its named groups are the fields
	SkipUnmatched bool

	Nulls       []string
	DecimalMark byte   // '.' or ','; 0 means '.', with no marks between thousands
	Currency    string // a sign that numbers may carry
	Clock       Clock
	Encoding    encoding.Encoding // nil means UTF-8, encoding.Nop any bytes

	// Tolerant means that reading goes on after a bad record, so that the second
	// half of a record cut by a line break must be caught as well.
	Tolerant bool
	// WholeLine means that Parser.Line is used, so all of it must decode.
	WholeLine bool

	types []column.Type // of a batch's columns
}

// Results of Parser.Parse for lines that are neither records nor faults.
var (
	ErrNotData   = task.ErrNotData
	ErrUnmatched = task.ErrUnmatched
)

// A BadRecord is a fault in one record that says nothing about the others.
type BadRecord struct {
	Column int    // from 1; 0 if the fault is not in one column
	Name   string // of the column, if it has one
	Cause  string

	alien bool // the field is nothing like its type, whatever the settings
}

func (b *BadRecord) Error() string {
	switch {
	case b.Column == 0:
		return b.Cause
	case b.Name == "":
		return fmt.Sprintf("column %d: %s", b.Column, b.Cause)
	}
	return fmt.Sprintf("column %d (%s): %s", b.Column, b.Name, b.Cause)
}

// undecided returns the error for a field that needs a setting. It is no
// BadRecord, because to tolerate it would be to drop good rows.
func (c Column) undecided(cause string) error {
	return errors.New((&BadRecord{Column: c.Field + 1, Name: c.Name, Cause: cause}).Error())
}

// excerpt quotes the start of a value for a message.
func excerpt(value []byte) string {
	const most = 60
	if len(value) > most {
		return fmt.Sprintf("%q...", value[:most])
	}
	return fmt.Sprintf("%q", value)
}
