package record

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

var errUTF16 = errors.New("the text is UTF-16, which Hadoop cannot split into lines; " +
	"convert it first, as with: iconv -f UTF-16 -t UTF-8")

func renameAdvice(suffix string) string {
	return "give its name the suffix " + suffix + ", or in a pipe decompress it first"
}

const (
	convertAdvice = "convert it to text, or leave it out"
	copyAdvice    = "copy its table in Hive or Spark to Parquet, ORC or text"
	avroAdvice    = copyAdvice + ", or make JSON Lines of it with avro-tools tojson"
	formatAdvice  = "a job file reads it if its input has no pattern, and names no other format"
)

// signatures holds how some files that are not text start.
var signatures = []struct{ start, name, advice string }{
	{"\x1f\x8b\x08", "gzip data", renameAdvice(".gz")},
	{"\x28\xb5\x2f\xfd", "zstd data", renameAdvice(".zst")},
	{"\xfd7zXZ\x00", "xz data", convertAdvice},
	{"\x04\x22\x4d\x18", "lz4 data", convertAdvice},
	{"PK\x03\x04", "a zip archive or a workbook", convertAdvice},
	{"\xd0\xcf\x11\xe0", "a workbook or another Office file", convertAdvice},
	{"%PDF-1.", "a PDF", convertAdvice},
	{"Obj\x01\x02\x16avro.", "an Avro file", avroAdvice},
	{"Obj\x01\x04", "an Avro file", avroAdvice},
	{"SEQ\x06", "a SequenceFile", copyAdvice + ", or on Hadoop have it handed over as lines, " +
		"with -inputformat SequenceFileAsTextInputFormat and -D stream.map.input.ignoreKey=true"},
	{"RCF\x01\x00", "an RCFile", copyAdvice},
}

// CheckSignature refuses, by its name, a kind of file that has a known start and is not text.
func CheckSignature(head []byte) error {
	const refusal = "the file is binary: it is %s; %s"
	switch container := input.Recognize(head); {
	case container != input.Lines:
		return fmt.Errorf(refusal, container, formatAdvice)
	case hasPrefix(head, "BZh") && bzip2Signature().Match(head):
		return fmt.Errorf(refusal, "bzip2 data", renameAdvice(".bz2"))
	}
	for _, s := range signatures {
		if hasPrefix(head, s.start) {
			return fmt.Errorf(refusal, s.name, s.advice)
		}
	}
	return nil
}

var bzip2Signature = lazy.Regexp(`^BZh[1-9]1AY&SY`)

// checkIsText refuses a file whose head is not lines of text.
func checkIsText(f *Format, head []byte) error {
	first, _, _ := bytes.Cut(head, []byte{'\n'})
	switch {
	case f.isOwn():
		return nil
	case isUTF16(first) || hasUTF16Mark(first) && f.Encoding != encoding.Nop:
		return errUTF16
	}
	if err := CheckSignature(head); err != nil {
		return err
	}
	// One in 13 random bytes is a control code.
	sample := head[:min(len(head), 1<<10)]
	controls := countControls(sample)
	if f.Encoding != encoding.Nop && (controls*2 > len(sample) || controls >= 3 && controls*25 > len(sample) && !utf8.Valid(sample)) {
		return errors.New(`the file is binary, not text; leave it out. Only rows that have binary fields call for encoding "binary"`)
	}
	return nil
}

// countControls counts the control codes that are not usual as delimiters, line ends or a terminal's.
func countControls(text []byte) (n int) {
	const usual = 1<<1 | 1<<2 | 1<<3 | 1<<'\b' | 1<<'\t' | 1<<'\n' | 1<<'\f' | 1<<'\r' | 1<<0x1b | 1<<0x1e | 1<<0x1f
	for _, c := range text {
		if c < ' ' && uint32(usual)>>c&1 == 0 {
			n++
		}
	}
	return n
}

// blameBinary replaces the verdict on a binary line, unless it already stops the job.
func blameBinary(verdict error) error {
	if _, bad := errors.AsType[*BadRecord](verdict); !bad && !errors.Is(verdict, ErrUnmatched) {
		return verdict
	}
	return &BadRecord{Cause: "the line has binary bytes, so the file is damaged, or is joined to one that is not text"}
}

// isBinary judges a line that is no record.
func (f *Format) isBinary(raw []byte) bool {
	return f.Encoding != encoding.Nop && !f.isOwn() && (bytes.IndexByte(raw, 0) >= 0 || !utf8.Valid(raw) && countControls(raw) > 0)
}

func hasUTF16Mark(line []byte) bool {
	return hasPrefix(line, "\xff\xfe") || hasPrefix(line, "\xfe\xff")
}

// isUTF16 recognises a line of UTF-16 by the zero bytes in its ASCII characters.
func isUTF16(line []byte) bool {
	zeros := bytes.Count(line, []byte{0})
	return hasUTF16Mark(line) && zeros > 0 || zeros >= 4 && zeros >= len(line)/2 && !bytes.Contains(line, []byte{0, 0})
}
