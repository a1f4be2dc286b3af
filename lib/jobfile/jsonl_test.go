package jobfile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/mr/mrtest"
)

func selecting(input, columns string) string {
	return "[[input]]\n" + input + "\n[[output]]\nname = 'out'\nselect = [" + columns + "]\n"
}

func TestJSONLines(t *testing.T) {
	for name, c := range map[string]struct {
		input, columns, text string
		want                 []string
	}{
		"nested, missing and in any order": {
			"columns = ['user.id:int', 'Page', 'price:decimal']", "'`user.id`', 'Page', 'price'",
			"\ufeff" + `{"user":{"ID":7},"page":"caf\u00e9","price":1.5}` + "\r\n\n" + ` {"price":"2", "other":[{"page":1}], "page":"", "user":{"id":-8}}` + "\n" + `{"user":null}`,
			[]string{"7\tcafé\t1.50", "-8\t\t2.00", `\N	\N	\N`},
		},
		"every digit": {
			"columns = ['id', 'n:decimal(1)', 'big:int', 'x:double']", "'id', 'n', 'big', 'x'",
			`{"id":123456789012345678901234567890,"n":1234567890123456789012345.5,"big":9007199254740993,"x":1e-3}`,
			[]string{"123456789012345678901234567890\t1234567890123456789012345.5\t9007199254740993\t0.001"},
		},
		"under an empty key": {"columns = ['a:int', 'b:int']", "'a', 'b'", `{"":{"a":1},"b":2}`, []string{`\N	2`}},
		"exponents":          {"columns = ['n:int', 'd:decimal']", "'n', 'd'", `{"n":1e3,"d":1.25E1}`, []string{"1000\t12.50"}},
		"nested values as text": {
			"columns = ['tags', 'a', 'a.b:bool']", "'tags', 'a', '`a.b`'", `{"tags":["x",1],"a":{"b":true}}`, []string{`["x",1]	{"b":true}	1`},
		},
		"times": {
			"columns = ['at:time', 'on:date']\ntimezone = '+08:00'", "'at', '`on`'",
			`{"at":"2018-03-05T06:07:09Z","on":"2018-03-05"}` + "\n" + `{"at":1520230029,"on":""}`,
			[]string{"2018-03-05 14:07:09\t2018-03-05", "2018-03-05 14:07:09\t\\N"},
		},
		"text that only looks like NULL": {"columns = ['a', 'b']", "'a', 'b'", `{"a":"\\N","b":"null"}`, []string{`\\N	null`}},
		"each line as text":              {"columns = ['line']\nformat = 'hive'", `"json_value(line, '$.a')"`, `{"a":"x","b":2}`, []string{"x"}},
	} {
		t.Run(name, func(t *testing.T) {
			everyWay(t, compile(t, selecting(c.input, c.columns)), c.text, func(rows mrtest.Rows, err error) {
				require.NoError(t, err)
				assert.ElementsMatch(t, c.want, rows["out"])
			})
		})
	}
}

func TestWhatOnlyLooksLikeJSONLines(t *testing.T) {
	open := compile(t, selecting("columns = ['k', '...']", "'k'"))
	for _, document := range []string{"[\n{\"k\":1},\n{\"k\":2}\n]\n", "{\n  \"k\": 1\n}\n", "[{\n\"k\": 1\n}]\n"} {
		everyWay(t, open, document, func(_ mrtest.Rows, err error) { assert.ErrorContains(t, err, "one JSON document") })
	}
	_, err := runPipe(t, open, "export of Monday\n"+strings.Repeat(`{"k":"a","n":1}`+"\n", 3))
	assert.ErrorContains(t, err, `set format = "jsonl"`)
	rare := compile(t, selecting("columns = ['error']", "'error'"))
	everyWay(t, rare, strings.Repeat(`{"level":"error"}`+"\n", 120)+`{"error":"late"}`+"\n", func(_ mrtest.Rows, err error) {
		assert.ErrorContains(t, err, `set format = "jsonl"`)
	})
	job := compile(t, selecting("columns = ['k', 'amount:int']\ncomment = '#'", "'k', 'amount'"))
	everyWay(t, job, `{"error":"too many requests"}`+"\n", func(_ mrtest.Rows, err error) { assert.ErrorContains(t, err, "no file has a column") })
	everyWay(t, job, "# export, version 2\n"+`{"k":"a","amount":1}`+"\n", func(rows mrtest.Rows, err error) {
		require.NoError(t, err)
		assert.Equal(t, []string{"a\t1"}, rows["out"])
	})
}

func TestJSONLinesFollowAByteOrderMarkAndTrim(t *testing.T) {
	job := compile(t, selecting("columns = ['k']\nencoding = 'latin1'\ntrim = true", "'k'"))
	everyWay(t, job, "\ufeff"+strings.Repeat(`{"k":"é"}`+"\n"+`{"k":" e "}`+"\n", 3), func(rows mrtest.Rows, err error) {
		require.NoError(t, err)
		assert.ElementsMatch(t, slices.Repeat([]string{"é", "e"}, 3), rows["out"])
	})
}

func TestJSONLinesFaults(t *testing.T) {
	const good = `{"k":"a","amount":1}` + "\n"
	job := compile(t, selecting("columns = ['k', 'amount:int']", "'k', 'amount'"))
	for line, want := range map[string]string{
		`{"k":"a","amount":2,"note":"cu`:    "line 2: the line is not whole JSON",
		`{"k":"a","amount":2}{"k":"b"}`:     "line 2: text follows",
		`{"k":"a","amount":02}`:             "line 2: the line is not valid JSON",
		`[1]`:                               "line 2: the line is not a JSON object",
		`{"k":"a","amount":1,"Amount":2}`:   "line 2: the line has the key amount twice",
		`{"k":"a","amount":1.5}`:            `line 2: key amount: "1.5"`,
		`{"k":"a","amount":[1]}`:            "line 2: key amount: an object or an array",
		`{"k":"` + "\xff" + `","amount":1}`: "line 2: the line is not valid JSON",
	} {
		everyWay(t, job, good+line+"\n"+good, func(_ mrtest.Rows, err error) { assert.ErrorContains(t, err, want) })
	}

	everyWay(t, job, `{"k":"a","amo`+"\n"+good, func(_ mrtest.Rows, err error) { assert.ErrorContains(t, err, "line 1: the line is not whole JSON") })

	misspelt := compile(t, selecting("columns = ['k', 'amuont:int']", "'k', 'amuont'"))
	everyWay(t, misspelt, strings.Repeat(good, 5), func(_ mrtest.Rows, err error) {
		assert.ErrorContains(t, err, `no record has "amuont", but some have "amount"`)
	})
	everyWay(t, misspelt, strings.Repeat(good, 5)+`{"amuont":3}`, func(rows mrtest.Rows, err error) {
		require.NoError(t, err)
		assert.Contains(t, rows["out"], "\\N\t3")
	})
}
