// Package mr is for writing a Switchyard job in Go.
//
// A [Job] maps lines to pairs of key and value, and reduces each key's values
// to rows of its named outputs. [Main] makes of it one program that runs the
// job locally, or as mapper and reducer under Hadoop Streaming, and sends each
// row to its file or MySQL table exactly once.
//
// Slices that a job is given are borrowed: copy what you keep. In return,
// nothing is allocated for a record, a pair or a row.
package mr
