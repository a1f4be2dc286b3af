package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// A Container is the way in which a file holds its records.
type Container uint8

// The containers. All but Lines are columnar.
const (
	Lines Container = iota
	Parquet
	ORC
)

func (c Container) String() string { return [...]string{"text", "Parquet", "ORC"}[c] }

// Suspect returns the container whose magic starts a file's head. Text can start so too.
func Suspect(head []byte) Container {
	container, _ := cutMagic(head)
	return container
}

func cutMagic(head []byte) (_ Container, magic []byte) {
	switch {
	case bytes.HasPrefix(head, []byte("PAR1")), bytes.HasPrefix(head, []byte("PARE")): // the second is encrypted
		return Parquet, head[:4]
	case bytes.HasPrefix(head, []byte("ORC")):
		return ORC, head[:3]
	}
	return Lines, nil
}

const sniffSize = 256

// Recognize returns the container that a file's head proves it to be, or else Lines.
func Recognize(head []byte) Container {
	// No text has NUL or NAK, and the metadata of either format is full of them.
	if slices.ContainsFunc(head[:min(len(head), sniffSize)], func(c byte) bool { return c == 0 || c == 0x15 }) {
		return Suspect(head)
	}
	return Lines
}

// Container tells by both ends of the stored bytes what the file is, whatever its name.
func (f File) Container() (Container, error) {
	defer f.Hold()()
	head := make([]byte, min(f.Size, sniffSize))
	if _, err := f.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return Lines, err
	}
	container, magic := cutMagic(head)
	// A writer that dies early leaves only the magic.
	if container == Lines || Recognize(head) != Lines || len(head) == len(magic) {
		return container, nil
	}
	end := string(magic)
	if container == ORC {
		end = "\x03" + end // and then the length of the postscript
	}
	tail := make([]byte, min(f.Size, 5))
	if _, err := f.ReadAt(tail, f.Size-int64(len(tail))); err != nil || !bytes.Contains(tail, []byte(end)) {
		return Lines, err
	}
	return container, nil
}

// ErrTransactional completes a sentence that starts with a file or folder.
var ErrTransactional = errors.New("is part of a Hive ACID table, whose files also hold deleted, replaced and uncommitted rows; " +
	"copy the table in Hive, as with CREATE EXTERNAL TABLE copy STORED AS ORC AS SELECT * FROM it, and read the copy")

var transactionFolder = lazy.Regexp(`^(base|(delete_)?delta_\d{7,})_\d{7}(_\d{4})?(_v\d+)?$`)

// checkNotTransactional refuses the folders in which Hive keeps the changes to a table.
func checkNotTransactional(folder string) error {
	if transactionFolder().MatchString(path.Base(folder)) {
		return fmt.Errorf("%s %w", folder, ErrTransactional)
	}
	return nil
}
