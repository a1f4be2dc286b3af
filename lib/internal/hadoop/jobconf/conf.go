// Package jobconf reads Hadoop Streaming's command line into a job's
// configuration, by Hadoop's rules.
package jobconf

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

// Conf holds a job's properties under their current names, with references
// such as ${name} not yet expanded.
type Conf map[string]string

// Set gives a property its value, by its current name or an old one. An empty
// value does not survive Hadoop's job.xml, so it unsets the property.
func (c Conf) Set(name, value string) {
	name = currentName(strings.TrimSpace(name))
	if value == "" {
		delete(c, name)
		return
	}
	c[name] = value
}

// SetDefault sets a property that has no value yet.
func (c Conf) SetDefault(name, value string) {
	if _, ok := c[name]; !ok {
		c.Set(name, value)
	}
}

// Properties returns what a task sees: every value expanded, under both its
// current and its old names.
func (c Conf) Properties() streaming.Properties {
	props := make(streaming.Properties, 2*len(c))
	for _, name := range slices.Sorted(maps.Keys(c)) {
		value, _ := c.expand(name)
		Export(props, name, value)
	}
	return props
}

// Export sets a property under its current name and its old ones, whichever it is given by.
func Export(props streaming.Properties, name, value string) {
	name = currentName(name)
	props.Set(name, value)
	for _, old := range oldNames[name] {
		props.Set(old, value)
	}
}

// check refuses the values that would fail a job on Hadoop.
func (c Conf) check() error {
	for name, value := range c {
		if i := strings.IndexFunc(value, isControl); i >= 0 {
			return fmt.Errorf("property %s holds the byte %#02x, which Hadoop's job.xml cannot", name, value[i])
		}
		if _, ok := c.expand(name); !ok {
			return fmt.Errorf("property %s: references are nested more than %d deep", name, maxExpansions)
		}
	}
	return nil
}

func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

const maxExpansions = 20

var reference = lazy.Regexp(`\$\{([^}$ ]+)\}`)

// expand replaces references from the left. Like Hadoop, it stops at the first
// one that is unknown or refers to itself.
func (c Conf) expand(name string) (string, bool) {
	value := c[name]
	for range maxExpansions {
		at := reference().FindStringSubmatchIndex(value)
		if at == nil {
			return value, true
		}
		replacement, ok := c.referenced(value[at[2]:at[3]])
		if !ok {
			return value, true
		}
		if strings.Contains(replacement, value[at[0]:at[1]]) {
			return c[name], true
		}
		value = value[:at[0]] + replacement + value[at[1]:]
	}
	return c[name], false
}

func (c Conf) referenced(name string) (string, bool) {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		variable, fallback, hasFallback := strings.Cut(variable, "-")
		variable, emptyIsUnset := strings.CutSuffix(variable, ":")
		if value, ok := os.LookupEnv(variable); ok && (value != "" || !emptyIsUnset) {
			return value, true
		}
		if hasFallback {
			return fallback, true
		}
	}
	if name == "user.name" {
		name = "mapreduce.job.user.name"
	}
	value, ok := c[currentName(name)]
	return value, ok
}

// load sets the properties of one of Hadoop's XML configuration files.
func (c Conf) load(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal(text, &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, property := range file.Properties {
		c.Set(property.Name, property.Value)
	}
	return nil
}
