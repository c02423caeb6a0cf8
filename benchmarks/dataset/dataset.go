// Package dataset reads and writes graphs, questions and vocabularies, in the
// layouts of the public benchmarks and in those that spreadsheets export.
//
// Start with [ReadGraph] and [ReadQuestions]; [Carve] then holds questions out.
// A reader accounts for every line: what is not data, a blank, a header or a
// title above a header is an error that names the file and line. What a writer
// writes is read back unchanged. docs/data.md describes the formats.
package dataset

// Limits, in bytes but for the last. All are far above what the public benchmarks need.
const (
	maxText     int64 = 2 << 30  // a file, unpacked
	maxLine           = 16 << 20 // room for all of WebQSP on one line
	maxQuestion       = 8 << 10
	maxTriples        = 100_000_000
)
