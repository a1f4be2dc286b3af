package nightly_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// drafted returns the job file that -init prints for "in", and the rows of that job, with | for a tab.
func (s shell) drafted(flags string) (job, rows string) {
	s.T.Helper()
	job, _ = s.Run("localrun -init -input in " + flags + " >j.toml; status=$?; cat j.toml; cat j.toml >&2; exit $status")
	rows, _ = s.Run("localrun -job j.toml -input in -output out && cat out/*_rows-r-* && rm -r out")
	return job, strings.ReplaceAll(rows, "\t", "|")
}

func TestInitWritesAJobThatRuns(t *testing.T) {
	s := newShell(t)
	for name, c := range map[string]struct{ input, rows, job string }{
		"title": {
			"Orders of May\n\nTown name;Zip;Placed;Sum\nGraz;0801;2019-05-02 09:30;7.5\nLinz;402;2019-05-03 11:00;10.25\n",
			"Graz|0801|2019-05-02 09:30:00|7.50\nLinz|402|2019-05-03 11:00:00|10.25\n",
			`columns = \[\n  "Town name",\n  "Zip:text",  # .*0801.*\n  "Placed:time",\n  "Sum:decimal\(2\)",\n\]`,
		},
		"no header":     {"a\t1\t2019-05-02\ttrue\nb\t-2\t\\N\tFALSE\n", "a|1|2019-05-02|1\nb|-2|\\N|0\n", `"c1", "c2:int", "c3:date", "c4:bool"`},
		"only words":    {"red,apple\ngreen,pear\n", "red|apple\ngreen|pear\n", `header = false  # a guess`},
		"usual names":   {"name,city\nAnn,Graz\n", "Ann|Graz\n", `header = true  # a guess`},
		"years":         {"shop,2018,2019\na,1,2\nb,3,4\n", "a|1|2\nb|3|4\n", `"2018:int"`},
		"one column":    {"Graz\nLinz, Danube\nWels\n", "Graz\nLinz, Danube\nWels\n", `no delimiter`},
		"hive":          {"a\x01 1\x012\n\"b\x01\\N\x013\n", "a| 1|2\n\"b|\\N|3\n", `format = "hive"`},
		"dump":          {"a\\tb\t\\N\nc\t1\n", "a\\tb|\\N\nc|1\n", `format = "escaped"`},
		"paths":         {"C:\\new\t1\nC:\\tmp\t2\n", "C:\\\\new|1\nC:\\\\tmp|2\n", `escape = ""`},
		"spark":         {"\"a \\\"b\\\", c\",1\nd,2\n", "a \"b\", c|1\nd|2\n", `escape = '\\'`},
		"long":          {"a||1\nb||2\n", "a|1\nb|2\n", `delimiter = "\|\|"`},
		"decimal comma": {"a;1.234,5;31.01.2019\nb;2,25;01.02.2019\n", "a|1234.50|2019-01-31\nb|2.25|2019-02-01\n", `decimal_mark = ","`},
		"unclear mark":  {"a\t1,234\nb\t5\n", "a|1,234\nb|5\n", `set decimal_mark`},
		"both marks":    {"1,234;2,5;1.5\n2,345;3,25;2.5\n", "1,234|2,5|1.5\n2,345|3,25|2.5\n", `set decimal_mark`},
		"unclear day":   {"a,01/02/2019\nb,03/04/2019\n", "a|01/02/2019\nb|03/04/2019\n", `day may come first or second`},
		"clear day":     {"a,01/02/2019\nb,03/14/2019\n", "a|2019-01-02\nb|2019-03-14\n", `"c2" = "%m/%d/%Y"`},
		"one offset":    {"1,2019-05-02T09:30:00+08:00\n", "1|2019-05-02 09:30:00\n", `timezone = "\+08:00"`},
		"two offsets":   {"1,2019-05-02T09:30:00Z\n2,2019-05-02T09:30:00+08:00\n", "1|2019-05-02T09:30:00Z\n2|2019-05-02T09:30:00+08:00\n", `offsets differ`},
		"codes": {
			"+4316,12e45,99999999999999999999,1 234,20190502,1.5e-7\n43,1,1,1,20190503,2\n",
			"+4316|12e45|99999999999999999999|1 234|20190502|0.00000015\n43|1|1|1|20190503|2\n", `"c5:int",\s+"c6:double"`,
		},
		"null word":      {"a,1,null\nb,null,x\n", "a|1|\\N\nb|\\N|x\n", `null = \["null"`},
		"NA is a place":  {"DE,1\nNA,NA\nFR,3\n", "DE|1\nNA|NA\nFR|3\n", `\["c1", "c2"\]`},
		"total and note": {"shop,n\na,1\nb,2\nTotal,3\n\nMade on Monday\n", "a|1\nb|2\n", `footer = 2  # a guess`},
		"comments":       {"# made by hand\nshop,n\n#1,1\n", "#1|1\n", `header = true`},
		"ragged":         {"shop,n,note\na,1,x\nb,2\nc,3,y\n", "a|1|x\nb|2|\\N\nc|3|y\n", `ragged = true  # a guess`},
		"stray comma":    {"shop,n\na,1\nb,c,2\nd,3\n", "a|1\nd|3\n", `(?s)line 3.*max_bad_records = 1 `},
		"line breaks":    {"n,note\n1,a\n2,\"b\nc\nd\"\n3,e\n4,f\n5,g\n", "1|a\n3|e\n4|f\n5|g\n", `(?s)spans lines.*max_bad_records = 3 `},
		"gbk":            {"\xb3\xc7\xca\xd0,n\n\xb1\xb1\xbe\xa9,1\n", "北京|1\n", `encoding = "gb18030"  # a guess.*城市`},
		"latin1":         {"town,n\nK\xf6ln,1\n", "Köln|1\n", `encoding = "latin1"`},
		"awkward names": {
			",a:b,${x},\"q\"\"`\",null,a.b,x,X,1st,line\n0,1,2,3,4,5,6,7,8,9\n", "1|2|3|4|5|8|9\n", `(?s)Column 1 has no name.*Column 7 is left out`,
		},
		"json": {
			`{"id":"07","n":1,"user":{"Age":2.5},"at":"2019-05-02","tags":[1],"mixed":{"a":1}}` + "\n" + `{"id":"8","mixed":3,"late":true}` + "\n",
			`07|1|2.5|2019-05-02|[1]|{"a":1}|\N` + "\n" + `8|\N|\N|\N|\N|3|1` + "\n", `"user.age:decimal\(1\)"`,
		},
		"web log": {
			`10.0.0.1 - - [02/May/2019:09:30:00 +0000] "GET / HTTP/1.1" 304 -` + "\n", "10.0.0.1|-|2019-05-02 09:30:00|GET / HTTP/1.1|304|\\N\n", `pattern = `,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s.T = t
			s.Write("in", c.input)
			job, rows := s.drafted("")
			assert.Equal(t, c.rows, rows, job)
			assert.Regexp(t, c.job, job)
		})
	}
}

func TestInitSeesThroughMarkup(t *testing.T) {
	s := newShell(t)
	const header, body = "site|rain|depth\n", "a|1.5|3\nb|2.5|4\n"
	for clean, marked := range map[string][]string{
		header + body: {
			"```csv\n" + header + body + "```\n",
			"\ufeff\r\n~~~\r\n" + header + body + "\n~~~",
			"| site | rain | depth |\n|:-|--:|---|\n| a | 1.5 | 3 |\n| b | 2.5 | 4 |\n",
			"```\n+--+---+\n| site | rain | depth |\n+--+---+\n| a | 1.5 | 3 |\n| b | 2.5 | 4 |\n+--+---+\n```\n",
		},
		body:             {"```\n" + body + "```\n"},
		"Graz\nLinz\n":   {"```text\nGraz\nLinz\n```\n"},
		`{"a":1}` + "\n": {"```json\n" + `{"a":1}` + "\n```\n"},
	} {
		s.Write("in", clean)
		wantJob, wantRows := s.drafted("")
		for _, text := range marked {
			s.Write("in", text)
			job, rows := s.drafted("")
			assert.Equal(t, wantJob, job, text)
			assert.Equal(t, wantRows, rows, text)
		}
	}
	for _, units := range []string{"|mm|m\n", "-|[l/m²]|(ft)\n", "name|mm|m\n|float|int\n"} {
		s.Write("in", header+units+body)
		job, rows := s.drafted("")
		assert.Regexp(t, `units = true  # a guess.*\ncolumns = \["site", "rain:decimal\(1\)", "depth:int"\]`, job)
		assert.Equal(t, body, rows, job)
	}
	s.Write("in", "name,age\nBo,unknown\nAl,31\n")
	job, rows := s.drafted("")
	assert.Contains(t, job, "units = false  # a guess")
	assert.Equal(t, "Bo|unknown\nAl|31\n", rows)

	for text, want := range map[string]string{
		header + "x|buckets|fathoms\n" + body:                  "in, line 2: .*set units = true",
		"Here it is|at last|\n```\n" + header + body + "```\n": "in, line 2: this Markdown code fence has text above it",
		"```\n" + header + body + "```\nSee also|1|2\n":        "in, line 5: this Markdown code fence has text below it",
	} {
		s.Write("in", text)
		_, message := s.fail("localrun -init -input in")
		assert.Regexp(t, want, message)
	}
}

func TestInitReadsPastTheHeadAndEveryFile(t *testing.T) {
	s := newShell(t)
	s.Run("rm in")
	var many strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&many, "%d,%[1]d,x\n", i)
	}
	s.Write("in/dt=2019-05-02/hour=9/a", "zip,n,town\n"+many.String()+"0801,1,K\xf6ln\n")
	s.Write("in/dt=2019-05-03/hour=09/b", "town,zip,n\ny,1,1.25\n")
	s.Run("gzip in/*/hour=09/b")
	job, rows := s.drafted("")
	assert.Regexp(t, `(?s)"zip:text".*"n:decimal\(2\)".*partitions.*"dt:date".*"hour:text"`, job)
	assert.Contains(t, rows, "\n0801|1.00|Köln|2019-05-02|9\n")
	assert.Contains(t, rows, "\n1|1.25|y|2019-05-03|09\n")

	job, _ = s.Run("localrun -init -input in -D switchyard.init.bytes=1000")
	assert.Contains(t, job, "# The types are a guess from a sample")
}

func TestInitReadsEachFormatThatAJobWrites(t *testing.T) {
	s := newShell(t)
	s.Write("source", "0801,1.5,2019-05-02 09:30:00\n\"a,b\",,\n")
	for _, format := range []string{"tsv", "csv", "excel", "hive", "parquet"} {
		s.Write("first.toml", "[[input]]\ncolumns = ['zip', 'n:decimal(1)', 'at:time']\n[[output]]\nname = 'o'\nselect = ['zip', 'n', 'at']\nformat = '"+format+"'")
		s.Run("rm -r in; localrun -job first.toml -input source -output in")
		job, rows := s.drafted("")
		assert.Equal(t, "0801|1.5|2019-05-02 09:30:00\na,b|\\N|\\N\n", rows, job)
		assert.Regexp(t, `(?s)decimal\(1\).*:time`, job)
	}
}

func TestInitPrefersAPartitionToAColumnOfItsName(t *testing.T) {
	s := newShell(t)
	s.Write("source", "a,2019-05-02,1\n")
	for _, format := range []string{"csv", "parquet"} {
		s.Write("first.toml", "[[input]]\ncolumns = ['shop', 'dt:date', 'n:int']\n[[output]]\nname = 'dt={dt}/o'\nselect = ['shop', 'dt', 'n']\nformat = '"+format+"'")
		s.Run("rm -r in; localrun -job first.toml -input source -output in")
		job, rows := s.drafted("")
		assert.Equal(t, "a|1|2019-05-02\n", rows, job)
	}
}

func TestInitMakesTextOfWhatASchemasTypeCannotHold(t *testing.T) {
	s := newShell(t)
	s.Run(testenv.Require(t, "SWITCHYARD_PYARROW") + ` -c "import pyarrow as a, pyarrow.parquet as p
p.write_table(a.table({'f': [float('nan')], 'at': a.array([1], a.timestamp('ns')), 'ok': a.array([1000], a.timestamp('ns')), 'u': [{'id': 7}]}), 'in')"`)
	job, rows := s.drafted("")
	assert.Equal(t, "NaN|1970-01-01 00:00:00.000000001|1970-01-01 00:00:00.000001|7\n", rows, job)
	assert.Regexp(t, `(?s)"f:text",  # not double.*"at:text".*"ok:time".*"u.id:int"`, job)
}

func TestInitRefusesWhatItCannotDescribe(t *testing.T) {
	s := newShell(t)
	s.Write("empty", "\n")
	s.Write("wide", "\xff\xfea\x00,\x001\x00\n\x00")
	s.Write("array", "[\n  {\"a\": 1}\n]\n")
	s.Write("two/a", "shop,n\na,1\n")
	s.Write("two/b", "x;y;z\n1;2;3\n")
	for script, want := range map[string]string{
		"localrun -init":                            "with -input",
		"localrun -init -input in -output out":      "does not go with -output",
		"localrun -init -input empty":               "no record",
		"localrun -init -input array":               "jq -c",
		"localrun -init -input wide":                "UTF-16",
		"localrun -init -input two":                 "more than one kind of file",
		"cat in | localrun -init -input /dev/stdin": "save it to a file",
	} {
		_, message := s.fail(script)
		assert.Contains(t, message, want, script)
	}
}
