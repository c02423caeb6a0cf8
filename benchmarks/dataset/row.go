package dataset

import (
	"bufio"
	"strings"
)

// A row is the fields of one line, trimmed and unquoted.
type row []string

// split cuts a line at the separator, reusing r's memory.
//
// A field that is wholly within quotes follows CSV's rules; any other quote is
// part of a name. encoding/csv cannot do that: it either refuses a name such as
// `"Red" Tally`, which graphs hold unescaped, or lets it swallow later lines.
func (r row) split(line, separator string) row {
	r = r[:0]
	for more := true; more; {
		var field, rest string
		field, rest, more = strings.Cut(line, separator)
		if field = trim(field); strings.HasPrefix(field, `"`) {
			_, opened, _ := strings.Cut(line, `"`)
			if text, after, closed := unquote(opened); closed {
				if stray, next, found := strings.Cut(after, separator); trim(stray) == "" {
					field, rest, more = trim(text), next, found
				}
			}
		}
		r, line = append(r, field), rest
	}
	return r
}

// unquote reads what follows an opening quote, up to the closing one.
func unquote(s string) (text, after string, closed bool) {
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], `""`) {
			i++
		} else if s[i] == '"' {
			return strings.ReplaceAll(s[:i], `""`, `"`), s[i+1:], true
		}
	}
	return "", "", false
}

// width counts the fields, leaving out the empty ones that spreadsheets pad with.
func (r row) width() int {
	n := len(r)
	for n > 0 && r[n-1] == "" {
		n--
	}
	return n
}

// write appends the row with tabs between its fields. Like w's own methods, it
// leaves any error for Flush to report.
func (r row) write(w *bufio.Writer) {
	for i, field := range r {
		if i > 0 {
			_ = w.WriteByte('\t')
		}
		if strings.HasPrefix(field, `"`) {
			field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
		}
		_, _ = w.WriteString(field)
	}
	_ = w.WriteByte('\n')
}
