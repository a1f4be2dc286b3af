package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchyard/switchyard/lib/mr/mrtest"
)

func TestWordCount(t *testing.T) {
	rows := mrtest.Run(t, &wordCount, "to be or", "not to be")
	assert.Equal(t, []string{"be\t2", "not\t1", "or\t1", "to\t2"}, rows["counts"])
}
