package dropin

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/hadoop/jobconf"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/records"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/sorter"
)

// A plan is what a job's properties mean for its records.
type plan struct {
	// The commands. An empty one passes its records through.
	mapper, combiner, reducer string
	aggregate                 bool

	format      records.Format
	linesPerMap int // 0 unless the format is NLine
	order       sorter.Order

	mapInput, reduceInput   *records.Joiner
	mapOutput, reduceOutput *records.Cutter
	part                    *records.Joiner
}

func (p *plan) mapOnly() bool { return p.order.Partitions == 0 }

// settings reads properties and remembers what was wrong with them.
type settings struct {
	streaming.Properties
	problems []error
}

func (s *settings) check(err error) {
	if err != nil {
		s.problems = append(s.problems, err)
	}
}

func (s *settings) err() error { return errors.Join(s.problems...) }

func (s *settings) number(name string, fallback, least int64) int64 {
	n, err := s.Int(name, fallback)
	if err == nil && n < least {
		err = fmt.Errorf("property %s must be at least %d", name, least)
	}
	s.check(err)
	return max(n, least)
}

func (s *settings) separator(name string) []byte { return []byte(s.GetOr(name, "\t")) }

func (s *settings) refuse(what, name string) {
	s.check(fmt.Errorf("%s %s needs Java, which localrun does not run", what, name))
}

// keyOnly reports whether one of the four streams leaves values out.
func (s *settings) keyOnly(stream string) bool {
	id := strings.ToLower(s.Get(stream))
	if id == "rawbytes" || id == "typedbytes" {
		s.refuse(stream, id)
	}
	return id == "keyonlytext"
}

func newPlan(job *jobconf.Job, props streaming.Properties) (*plan, error) {
	s, p := &settings{Properties: props}, &plan{}
	p.order.Partitions = int(s.number("mapreduce.job.reduces", 1, 0))
	p.readSteps(job, s)
	p.readFormat(s)
	p.readStreams(s)
	if !p.mapOnly() {
		p.readOrder(s)
		p.order.Wrapped = p.order.SortKey != nil || p.combiner != "" || p.aggregate || job.Chaos
	}
	refuseClasses(s)
	return p, s.err()
}

const (
	identityMapper  = "org.apache.hadoop.mapred.lib.IdentityMapper"
	identityReducer = "org.apache.hadoop.mapred.lib.IdentityReducer"
)

var javaClass = lazy.Regexp(`^([a-z]\w*\.){2,}[A-Z][\w$]+$`)

func (p *plan) readSteps(job *jobconf.Job, s *settings) {
	command := func(option, text, identity string) string {
		if text == identity {
			return ""
		}
		if javaClass().MatchString(text) {
			s.refuse(option, text)
		}
		return text
	}
	p.mapper = command("-mapper", job.Mapper, identityMapper)
	if p.aggregate = !p.mapOnly() && strings.EqualFold(job.Reducer, "aggregate"); !p.mapOnly() && !p.aggregate {
		p.combiner = command("-combiner", job.Combiner, identityReducer)
		p.reducer = command("-reducer", job.Reducer, identityReducer)
	}
}

func (p *plan) readFormat(s *settings) {
	p.format.DropFrom = int(s.number("mapreduce.input.linerecordreader.line.maxlength", math.MaxInt32, 1))
	if p.format.DropFrom >= math.MaxInt32 {
		p.format.DropFrom = 0
	}
	switch class := s.Get("mapred.input.format.class"); class {
	case jobconf.TextInputFormat:
		if delimiter := s.Get("textinputformat.record.delimiter"); delimiter != "" {
			p.format.Delimiter = []byte(delimiter)
		}
	case jobconf.KeyValueInputFormat:
		// Hadoop keeps only the low byte of this separator's first character.
		first := []rune(s.GetOr("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t"))[0]
		p.format.KeyValue = &records.Cutter{Separator: []byte{byte(first)}}
	case jobconf.NLineInputFormat:
		p.linesPerMap = int(s.number("mapreduce.input.lineinputformat.linespermap", 1, 1))
	default:
		s.refuse("-inputformat", class)
	}
}

func (p *plan) readStreams(s *settings) {
	joiner := func(step string) *records.Joiner {
		stream := "stream." + step + ".input"
		return &records.Joiner{Separator: s.separator(stream + ".field.separator"), NoValue: s.keyOnly(stream)}
	}
	cutter := func(step string) *records.Cutter {
		stream := "stream." + step + ".output"
		if s.keyOnly(stream) {
			return &records.Cutter{}
		}
		fields := s.number("stream.num."+step+".output.key.fields", 1, math.MinInt32)
		return &records.Cutter{Separator: s.separator(stream + ".field.separator"), Fields: int(fields)}
	}
	p.mapInput, p.mapOutput = joiner("map"), cutter("map")
	p.reduceInput, p.reduceOutput = joiner("reduce"), cutter("reduce")
	isText := s.Get("mapred.input.format.class") == jobconf.TextInputFormat
	p.mapInput.NoKey = !p.mapInput.NoValue && s.Bool("stream.map.input.ignoreKey", isText)

	last := p.mapOutput
	if p.mapOutput.Separator == nil {
		// A missing value is Java's NullWritable, and this is how it prints.
		p.reduceInput.Separator = append(p.reduceInput.Separator, "(null)"...)
	}
	if p.reducer != "" {
		last = p.reduceOutput
	}
	p.part = &records.Joiner{Separator: s.separator("mapreduce.output.textoutputformat.separator"), NoValue: last.Separator == nil}
}

func (p *plan) readOrder(s *settings) {
	var err error
	p.order.Partition, err = streaming.NewPartitioner(s.Properties)
	s.check(err)
	p.order.SortKey, err = streaming.NewSortKey(s.Properties)
	s.check(err)
	if p.mapper == "" {
		p.readIdentityOrder(s)
	}
}

// readIdentityOrder handles a job with no mapper command, whose keys keep the
// Java type that the input format gives them.
func (p *plan) readIdentityOrder(s *settings) {
	declared := s.GetOr("mapreduce.map.output.key.class", s.Get("mapreduce.job.output.key.class"))
	wantsText := p.reducer != "" || declared == "org.apache.hadoop.io.Text" || s.Get("stream.map.output")+s.Get("stream.reduce.output") != ""
	isText := p.format.KeyValue != nil
	if isText != wantsText || !isText && (p.combiner != "" || p.aggregate) {
		s.check(errors.New("with no -mapper command, Hadoop fails this job for a type mismatch in its keys; add -mapper cat"))
	}
	if isText {
		return
	}
	p.order.SortKey = func(dst, offset []byte) []byte { return append(append(dst, byte(len(offset))), offset...) }
	if s.GetOr(streaming.PartitionerProperty, streaming.HashPartitioner) == streaming.HashPartitioner {
		p.order.Partition = partitionOffset
	}
}

// partitionOffset hashes a byte offset as Java's LongWritable does.
func partitionOffset(digits []byte, partitions int) int {
	offset, _ := strconv.ParseInt(string(digits), 10, 64)
	return int(offset&math.MaxInt32) % partitions
}

// refuseClasses refuses the properties that would put Java code into the job.
func refuseClasses(s *settings) {
	if class := s.Get("mapred.output.format.class"); class != jobconf.TextOutputFormat {
		s.refuse("-outputformat", class)
	}
	// With the key-field comparator here, Hadoop still groups by the whole key.
	const grouping = "mapreduce.job.output.group.comparator.class"
	if class := s.Get(grouping); class != "" && !strings.HasSuffix(class, ".KeyFieldBasedComparator") {
		s.refuse(grouping, class)
	}
	for _, name := range []string{
		"mapred.mapper.class", "mapred.combiner.class", "mapred.reducer.class", "mapred.map.runner.class",
		"mapreduce.input.pathFilter.class", "stream.io.identifier.resolver.class",
	} {
		if class := s.Get(name); class != "" && class != identityMapper && class != identityReducer {
			s.refuse(name, class)
		}
	}
}
