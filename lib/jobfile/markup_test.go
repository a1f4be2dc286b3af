package jobfile_test

import (
	"strings"
	"testing"
)

func TestCodeFencesAreNeverRecords(t *testing.T) {
	const table, ragged = "k,n\na,1\nb,2\n", keyAndN + "ragged = true\n"
	checkTexts(t, map[string]textCase{
		"round a table":     {keyAndN, sumN, "```csv\n" + table + "```\n\n", "", "3"},
		"padded":            {twoTexts, eachB, "```csv title=\"t.csv\",\na,b\nx,y\n```,\n", "", "y"},
		"with no header":    {ragged + "header = false", rowCount, "\n~~~\na,1\nb,2\n~~~", "", "2"},
		"round a long list": {"columns = ['k']", eachK, "```text\n" + strings.Repeat("a\n", 150) + "```\n", "", "a"},
		"round JSON":        {keyAndN, sumN, "```json\n{\"k\":\"a\",\"n\":4}\n```\n", "", "4"},
		"round a log":       {`pattern = '(?P<k>\w) up'`, eachK, "```\na up\n```\n", "", "a"},
		"below a title":     {ragged + "header = true", rowCount, "Here, then\n```\n" + table + "```\n", "", "2"},
		"below a total":     {keyAndN, sumN, "```\n" + table + "Total,3\n```\n", "footer = 2", "3"},
		"as a footer":       {keyAndN + "footer = 1", sumN, "```\n" + table + "```\n", "", "3"},
		"above a footer":    {keyAndN + "footer = 1", sumN, "```\n" + table + "```\nEnjoy\n", "", "3"},
		"above text":        {twoTexts, rowCount, "```\nx,y\n```\nThat is all, then\n", "line 3: this Markdown code fence has text below it", ""},
		"within a table":    {ragged, rowCount, table + "```\nc,3\n", "line 4: \"```\" is a Markdown code fence", ""},
		"within a list":     {"columns = ['k']", rowCount, "a\n```\nb\n", "", "3"},
		"tildes that cut":   {"columns = ['a', 'b', 'c', 'k']\ndelimiter = '~'", eachK, "~~~x\n", "", "x"},
	})
}

func TestARuleUnderTheHeaderIsNoRecord(t *testing.T) {
	checkTexts(t, map[string]textCase{
		"Markdown":       {twoTexts, eachB, "| a | b |\n|:--|--:|\n| x | y |\n", "", "y"},
		"psql":           {twoTexts + "ragged = true", eachB, " a | b\n---+---\n x | y\n", "", "y"},
		"mysql":          {twoTexts + "header = true", eachB, "+---+---+\n| a | b |\n+---+---+\n| x | y |\n+---+---+\n", "", "y"},
		"joined":         {twoTexts, eachB, strings.Repeat("a,b\n---,---\nx,y\n", 2), "", "y"},
		"other names":    {twoTexts, eachB, "c,d\n---,---\nx,y\n", "a line is drawn under it", ""},
		"missing values": {twoTexts, rowCount, "a,b\n---,---\nx,---\n", "", "2"},
		"single dashes":  {twoTexts, rowCount, "a,b\n-,-\nx,y\n", "", "2"},
	})
}

func TestARowOfUnitsIsNoRecord(t *testing.T) {
	const body = "a,1,5\nb,2,6\n"
	checkTexts(t, map[string]textCase{
		"in a used column":  {keyAndN, sumN, "k,n,m\n,kg,°C\n" + body, `line 2: column 2 (n): "kg" is not a number`, "3"},
		"in unused columns": {keyAndAny, eachK, "k,n,m\n\"name\",kg,%\n" + body, "line 2: \"\\\"name\\\",kg,%\" looks like a row of units", "a / b"},
		"unknown words":     {keyAndAny, rowCount, "k,n,m\nx,bales,perches\n" + body, "row of units", "2"},
		"in a phrase":       {keyAndAny, rowCount, "k,n\nx,USD per bale\na,1\n", "row of units", "1"},
		"one unknown word":  {keyAndN, rowCount, "k,n\nx,bales\na,1\n", "row of units", "1"},
		"under a rule":      {keyAndAny, rowCount, "k,n,m\n---,---,---\n,m/s,USD\n" + body, "line 3", "2"},
		"above a bad value": {keyAndAny, rowCount, "k,n\nx,kg\na,lost\n" + strings.Repeat("b,1\n", 20), "line 2", "21"},
		"in joined files":   {keyAndAny, rowCount, strings.Repeat("k,n,m\n,kg,%\n"+body, 2), "line 2", "4"},
		"two rows":          {keyAndAny, rowCount, "k,n,m\n,int,int\n,kg,kg\n" + body, "line 2", "2"},
		"joined":            {keyAndN + "units = true", sumN, strings.Repeat("k,n,m\n,kg,1\n"+body, 2), "", "6"},
		"over text":         {twoTexts + "units = true", eachB, "a,b\ncode,label\nx,y\n", "", "y"},
		"a file with none":  {keyAndN + "units = true", sumN, "k,n,m\n" + body, "", "3"},
		"said to be none":   {keyAndAny + "units = false", rowCount, "k,n,m\n,kg,%\n" + body, "", "3"},
		"a size":            {keyAndAny, rowCount, "k,size\nshirt,L\nshoe,42\n", "", "2"},
		"missing numbers":   {keyAndAny, rowCount, "k,n,m\nx,NA,-\n" + body, "", "3"},
	})
}
