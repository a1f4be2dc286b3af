package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
)

// A kind is a family of column types that check and format their values alike.
type kind uint8

const (
	integerKind kind = iota + 1
	decimalKind
	floatKind
	yearKind
	dateKind
	datetimeKind
	clockKind
	textKind
	enumKind
	bytesKind
	parsedKind // the server parses the text, and refuses what is not of the type
)

var kinds = map[string]kind{
	"tinyint": integerKind, "smallint": integerKind, "mediumint": integerKind, "int": integerKind, "bigint": integerKind,
	"decimal": decimalKind, "float": floatKind, "double": floatKind,
	"year": yearKind, "date": dateKind, "datetime": datetimeKind, "timestamp": datetimeKind, "time": clockKind,
	"char": textKind, "varchar": textKind, "tinytext": textKind, "text": textKind, "mediumtext": textKind, "longtext": textKind,
	"binary": bytesKind, "varbinary": bytesKind, "tinyblob": bytesKind, "blob": bytesKind, "mediumblob": bytesKind, "longblob": bytesKind,
	"enum": enumKind, "json": parsedKind, "uuid": parsedKind, "inet4": parsedKind, "inet6": parsedKind,
}

var integerBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}

// homes lists, for each type of value, the kinds besides text that can hold it.
var homes = map[column.Kind]struct {
	what  string
	kinds []kind
}{
	column.Int:     {"whole numbers: use BIGINT or DECIMAL", []kind{integerKind, decimalKind, floatKind, yearKind}},
	column.Decimal: {"decimals: use DECIMAL", []kind{integerKind, decimalKind, floatKind}},
	column.Double:  {"doubles: use DOUBLE", []kind{integerKind, decimalKind, floatKind}},
	column.Bool:    {"booleans: use TINYINT or BIT(1)", []kind{integerKind, decimalKind, floatKind}},
	column.Time:    {"times: use DATETIME", []kind{dateKind, datetimeKind}},
	column.Year:    {"years: use SMALLINT or YEAR", []kind{integerKind, decimalKind, yearKind, dateKind, datetimeKind}},
	column.Month:   {"months such as 2018-03: use CHAR(7) or DATE", []kind{dateKind, datetimeKind}},
	column.Date:    {"dates such as 2018-03-05: use DATE", []kind{dateKind, datetimeKind}},
	column.Day:     {"days of the month such as 05: use CHAR(2) or TINYINT", []kind{integerKind, decimalKind}},
	column.Hour:    {"hours such as 2018-03-05 14: use CHAR(13) or DATETIME", []kind{datetimeKind}},
}

// periodStarts complete a period to its first moment, for a DATE or DATETIME column.
var periodStarts = map[column.Kind]string{column.Year: "-01-01", column.Month: "-01", column.Hour: ":00:00"}

// A field is one of an output's columns, paired with the table's column that it fills.
type field struct {
	source sink.Column
	column *schema.Column
	kind   kind
	inKey  bool   // rows are matched by it
	suffix string // added to each value

	unsigned bool
	bits     int             // of an integer
	members  map[string]bool // of an ENUM
}

var enumMember = lazy.Regexp(`'((?:[^']|'')*)'`)

func newField(source sink.Column, c *schema.Column) (field, error) {
	f := field{source: source, column: c, kind: kinds[c.Type], bits: integerBits[c.Type]}
	f.unsigned = strings.Contains(c.Definition, "unsigned")
	if c.Type == "bit" && source.Type == column.Bool {
		f.kind, f.bits, f.unsigned = integerKind, 1, true
	}
	switch f.kind {
	case 0:
		return f, errors.New("columns of this type cannot be filled: the server would reinterpret the text")
	case dateKind, datetimeKind:
		f.suffix = periodStarts[source.Type]
	case enumKind:
		f.members = map[string]bool{}
		for _, match := range enumMember().FindAllStringSubmatch(c.Definition, -1) {
			f.members[strings.NewReplacer("''", "'", `\\`, `\`).Replace(match[1])] = true
		}
	}
	if home, typed := homes[source.Type]; typed && !f.textual() && !slices.Contains(home.kinds, f.kind) {
		return f, fmt.Errorf("it cannot hold %s, which holds %s", source.Name, home.what)
	}
	return f, nil
}

func (f *field) textual() bool {
	return f.kind == textKind || f.kind == enumKind || f.kind == bytesKind
}

func (f *field) numeric() bool { return f.kind <= yearKind }

// comparable reports whether a stored value equals the text that it was stored from.
func (f *field) comparable() bool { return f.column.Type != "float" && f.column.Type != "json" }

// raw reports whether the column takes the field's bytes with no conversion.
func (f *field) raw() bool {
	return f.kind != parsedKind && f.column.Type != "bit" && slices.Contains([]string{"", "ascii", "utf8", "utf8mb3", "utf8mb4"}, f.column.Charset)
}

// rawIfASCII is raw for a field of ASCII.
func (f *field) rawIfASCII() bool {
	return f.raw() || f.column.Charset == "latin1" || f.column.Charset == "gbk"
}
