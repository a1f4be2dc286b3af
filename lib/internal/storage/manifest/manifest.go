// Package manifest lets an output folder say what format its files have, so that they read back exactly.
//
// It says so in the names of empty files, because `cat out/*` and `hadoop fs -getmerge` would
// take any content for rows. Hadoop, Hive and Spark pass over names that begin with _.
//
//	_switchyard                    the folder has a manifest
//	_switchyard.escaped.totals     the format of totals-r-00000 and its like
//	_switchyard.escaped.dt=@+calls that of dt={date(at)}/calls: + is a slash, and @ a part
//	_switchyard.multiline-00002    records may span lines in the CSV files of that reducer
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

// The formats.
const (
	Escaped  = "escaped"  // tabs and backslash escapes
	Verbatim = "verbatim" // input lines as they were, in whatever dialect
	CSV      = "csv"
	Excel    = "excel"
	Hive     = "hive"
	Parquet  = "parquet"
)

// suffixes has those that a format adds to a file's name.
var suffixes = map[string]string{CSV: ".csv", Excel: ".csv", Parquet: ".parquet"}

// Suffix returns what a format adds to the name of a file, before any codec does.
func Suffix(format string) string { return suffixes[format] }

// Multiline ends the format of a file whose records may span lines.
const Multiline = ".multiline"

const (
	root = "_switchyard"
	// A pattern that would make a name too long for a file system is cut, and ends in anyTail.
	longestPattern = 200
	anyTail        = "@@"
	// notData ends a name that a glob such as *.csv would otherwise match.
	notData = "%"
)

var (
	escaper  = strings.NewReplacer("%", "%25", "+", "%2B", "@", "%40", "/", "+")
	namePart = lazy.Regexp(`\{[^}]*\}`)
	dataFile = lazy.Regexp(`^(.+)-r-(\d{5,})(\.csv|\.parquet)?(?:\.\w+)*$`)
)

// Files returns the empty files that make up a manifest, given each output's format by its declared name.
func Files(formats map[string]string) []string {
	files := []string{root}
	for name, format := range formats {
		pattern := namePart().ReplaceAllString(escaper.Replace(name), "@")
		if len(pattern) > longestPattern {
			pattern = strings.TrimRight(strings.ToValidUTF8(pattern[:longestPattern], ""), "@") + anyTail
		}
		file := root + "." + format + "." + pattern
		if suffix := path.Ext(file); suffix == Suffix(CSV) || suffix == Suffix(Parquet) {
			file += notData
		}
		files = append(files, file)
	}
	return files
}

// MultilineFile returns the empty file by which one partition adds to the manifest that some of its records span lines.
func MultilineFile(partition int) string { return fmt.Sprintf("%s%s-%05d", root, Multiline, partition) }

// A manifest is what one folder says.
type manifest struct {
	entries   []entry
	multiline map[string]bool // by the partition's number
}

func (m *manifest) formatOf(name, partition, suffix string) string {
	format := formatOf(m.entries, name, suffix)
	if m.multiline[partition] && (format == CSV || format == Excel) {
		return format + Multiline
	}
	return format
}

// An entry is the format of one output's files.
type entry struct {
	format  string
	names   *regexp.Regexp
	literal int // how much of its pattern is not parts
}

func parseEntry(file string) (e entry, ok bool) {
	rest, ours := strings.CutPrefix(file, root+".")
	format, pattern, whole := strings.Cut(strings.TrimSuffix(rest, notData), ".")
	if !ours || !whole {
		return e, false
	}
	names, err := regexp.Compile("^" + strings.NewReplacer(anyTail, ".*", "@", "[^+]+").Replace(regexp.QuoteMeta(pattern)) + "$")
	return entry{format, names, len(pattern) - strings.Count(pattern, "@")}, err == nil
}

// formatOf picks the closest match for a name, as sums is for "sums" beside "{key}".
func formatOf(entries []entry, name, suffix string) string {
	best := entry{literal: -1}
	for _, e := range entries {
		switch {
		case e.literal < best.literal || Suffix(e.format) != suffix || !e.names.MatchString(escaper.Replace(name)):
		case e.literal == best.literal && e.format != best.format:
			best.format = ""
		default:
			best = e
		}
	}
	return best.format
}

// MayDescribe reports whether a file is named as a job names those of its outputs.
func MayDescribe(file string) bool { return dataFile().MatchString(path.Base(file)) }

// A Finder reads manifests, each of them once. It is safe for concurrent use.
type Finder struct {
	folders sync.Map // of func() (manifest, error), by URI
}

// Format returns what the nearest manifest above a file says of it, or "" if that is nothing.
func (f *Finder) Format(system store.FS, file string) (string, error) {
	match := dataFile().FindStringSubmatch(path.Base(file))
	if match == nil {
		return "", nil
	}
	own := path.Dir(file)
	for name, dir := match[1], own; ; name, dir = path.Base(dir)+"/"+name, path.Dir(dir) {
		read, _ := f.folders.LoadOrStore(system.URI(dir), sync.OnceValues(func() (manifest, error) { return readFolder(system, dir) }))
		found, err := read.(func() (manifest, error))()
		switch {
		case errors.Is(err, fs.ErrPermission) && dir != own:
			return "", nil
		case err != nil:
			return "", fmt.Errorf("looking in %s for what says how to read the file: %w", system.URI(dir), err)
		case found.entries != nil || dir == path.Dir(dir):
			return found.formatOf(name, match[2], match[3]), nil
		}
	}
}

// readFolder returns no entries for a folder with no manifest, which it does not list.
func readFolder(system store.FS, dir string) (m manifest, err error) {
	if _, err := system.Stat(path.Join(dir, root)); errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	infos, err := system.List(dir)
	m.multiline = map[string]bool{}
	for _, info := range infos {
		if e, ok := parseEntry(info.Name); ok {
			m.entries = append(m.entries, e)
		} else if partition, ok := strings.CutPrefix(info.Name, root+Multiline+"-"); ok {
			m.multiline[partition] = true
		}
	}
	return m, err
}
