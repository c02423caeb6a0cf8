package dataset

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A schema describes one kind of table.
type schema struct {
	separators []string          // in order of preference
	titles     map[string]string // the column that each title names; see [schema.column]
	required   []string          // the columns that make a row a header
	width      int               // the fewest fields in a row of data
}

// titles maps every title to the first of its list, which is its column's name.
func titles(synonyms ...[]string) map[string]string {
	columns := make(map[string]string)
	for _, list := range synonyms {
		for _, title := range list {
			columns[title] = list[0]
		}
	}
	return columns
}

// column returns the column that a field names, if any. Case and punctuation do
// not count, so "Head_Entity" is the title "headentity".
func (s *schema) column(field string) string {
	var buffer [20]byte
	if len(field) > len(buffer) {
		return ""
	}
	title := buffer[:0]
	for _, b := range []byte(field) {
		switch {
		case 'A' <= b && b <= 'Z':
			title = append(title, b-'A'+'a')
		case b != ' ' && b != '_' && b != '-' && b != '#':
			title = append(title, b)
		}
	}
	return s.titles[string(title)]
}

func (s *schema) isHeader(r row) bool {
	// Every row is asked, and most are ruled out by their first field.
	spare := len(r) - len(s.required)
	for _, field := range r {
		if s.column(field) == "" {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	for _, column := range s.required {
		if !slices.ContainsFunc(r, func(field string) bool { return s.column(field) == column }) {
			return false
		}
	}
	return true
}

// A table is a file of separated fields, which may have a header.
type table struct {
	file
	*schema
	separator  string
	header     []string // the column of each field; nil without a header
	headerLine int
	first      row // the first row that is wide enough to be data
	firstLine  int
}

// sampleLines is how many lines decide a table's separator.
const sampleLines = 100

func newTable(f file, s *schema) (*table, error) {
	t := &table{file: f, schema: s, separator: s.separator(f)}
	for line, r := range t.rows() {
		if s.isHeader(r) {
			return t, t.setHeader(line, r)
		}
		if r.width() >= s.width {
			t.first, t.firstLine = r, line
			break
		}
	}
	return t, nil
}

// separator returns the one that makes rows of the most lines.
func (s *schema) separator(f file) string {
	votes := make([]int, len(s.separators))
	var r row
	sampled := 0
	for _, line := range f.lines() {
		for i, separator := range s.separators {
			if r = r.split(line, separator); r.width() >= s.width {
				votes[i]++
			}
		}
		if sampled++; sampled == sampleLines {
			break
		}
	}
	return s.separators[slices.Index(votes, slices.Max(votes))]
}

func (t *table) setHeader(line int, r row) error {
	t.headerLine = line
	for _, title := range r[:r.width()] {
		column := t.column(title)
		if other := slices.Index(t.header, column); column != "" && other >= 0 {
			return t.errorf(line, "the columns %q and %q could both be the %s; rename one", r[other], title, column)
		}
		t.header = append(t.header, column)
	}
	return nil
}

// rows yields the rows below the header that are not blank. A row is valid only
// until the next.
func (t *table) rows() iter.Seq2[int, row] {
	return func(yield func(int, row) bool) {
		var r row
		for number, line := range t.lines() {
			if r = r.split(line, t.separator); number > t.headerLine && r.width() > 0 && !yield(number, r) {
				return
			}
		}
	}
}

var (
	errLateHeader = errors.New("this header is not at the top of the file; delete it, or the lines above it")
	errLoneTitle  = errors.New("this has too few fields, and a title is skipped only above a header; delete the line, or complete it")
)

// each visits the rows of data, and adds the file and line to an error.
func (t *table) each(visit func(line int, r row) error) error {
	for line, r := range t.rows() {
		var err error
		switch {
		case t.isHeader(r):
			err = errLateHeader
		case line < t.firstLine:
			err = errLoneTitle
		default:
			err = visit(line, r)
		}
		if err != nil {
			return t.errorf(line, "%w", err)
		}
	}
	return nil
}

// checkWidth checks that a row has a field for each column, and no more.
func (t *table) checkWidth(r row, columns []string) error {
	fix := "complete the line, or delete it if it is a title or a note"
	if r.width() > len(columns) {
		fix = "put a name that holds the separator in quotes, or add a header that names every column"
	} else if !slices.ContainsFunc(columns[min(len(r), len(columns)):], func(c string) bool { return c != "" }) {
		return nil
	}
	return fmt.Errorf("expected the %d fields %q separated by %q, found %d in a line that starts %.60q; %s",
		len(columns), columns, t.separator, r.width(), r[0], fix)
}
