package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSkipsAreNamedAndFailOnlyInCI(t *testing.T) {
	const events = `
		{"Action":"output","Package":"p","Test":"TestA","Output":"chatter\n"}
		{"Action":"output","Package":"p","Test":"TestB","Output":"    b_test.go:9: no server\n"}
		{"Action":"pass","Package":"p","Test":"TestA"}
		{"Action":"output","Package":"p","Test":"TestB","Output":"--- SKIP: TestB (0.00s)\n"}
		{"Action":"skip","Package":"p","Test":"TestB"}
		{"Action":"pass","Package":"p","Elapsed":1.5}`
	var out strings.Builder
	require.NoError(t, report(strings.NewReader(events), &out, false))
	assert.Equal(t, "ok   p 1.5s\nSKIP p TestB: b_test.go:9: no server\n1 passed, 0 failed, 1 skipped\n", out.String())
	assert.EqualError(t, report(strings.NewReader(events), &out, true), "no test may be skipped in CI")
}

func TestOutputOfFailedAndUnfinishedTestsIsShown(t *testing.T) {
	const events = `
		{"Action":"output","Package":"p","Test":"TestA","Output":"wrong sum\n"}
		{"Action":"fail","Package":"p","Test":"TestA"}
		{"Action":"output","Package":"p","Test":"TestB","Output":"panic: test timed out\n"}
		{"Action":"fail","Package":"p"}`
	var out strings.Builder
	require.EqualError(t, report(strings.NewReader(events), &out, false), "failed packages: 1")
	assert.Equal(t, "wrong sum\npanic: test timed out\n0 passed, 1 failed, 0 skipped\n", out.String())
}
