package dataset

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A file is valid UTF-8 in one buffer, whose lines end in "\n". The names that
// readers return are substrings of it.
type file struct{ path, text string }

var errTooLarge = fmt.Errorf("it holds more than %d GiB of text; use a part of it", maxText>>30)

// read loads and parses a file, which must hold at least one record.
func read[T any](path, what string, parse func(file) ([]T, error)) ([]T, error) {
	f, err := load(path)
	if err != nil {
		return nil, err
	}
	records, err := parse(f)
	if err == nil && len(records) == 0 {
		return nil, input.Errorf("%s holds no %s; check that it is the right file", path, what)
	}
	return records, err
}

func load(path string) (file, error) {
	text, err := unpack(path)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = fmt.Errorf("%w; give the path of a file that you may read", pathErr.Err)
	}
	if err != nil {
		return file{}, input.Errorf("cannot read %s: %w", path, err)
	}
	return newFile(path, text)
}

func newFile(path, text string) (file, error) {
	f := file{path, strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")}
	if isText(f.text) {
		return f, nil
	}
	line := 1
	for text := range strings.Lines(f.text) {
		if !isText(text) {
			break
		}
		line++
	}
	return file{}, f.errorf(line, "this is not UTF-8 text; save the file as UTF-8, or name it *.gz if it is gzipped")
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func unpack(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // Only read.
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > maxText {
		return "", errTooLarge
	}
	var r io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if r, err = gzip.NewReader(f); err != nil {
			return "", fmt.Errorf("it is named *.gz but is not gzipped; rename it (%w)", err)
		}
	}
	var buffer boundedBuffer
	buffer.text.Grow(int(info.Size()))
	_, err = io.Copy(&buffer, transform.NewReader(r, textunicode.BOMOverride(transform.Nop)))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short; fetch it again")
	}
	return buffer.text.String(), err
}

// A boundedBuffer refuses text as soon as it passes a limit, so that an endless
// or highly compressed input costs little.
type boundedBuffer struct {
	text      strings.Builder
	lineStart int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if int64(b.text.Len()+len(p)) > maxText {
		return 0, errTooLarge
	}
	if b.text.Len()-b.lineStart > maxLine {
		line := 1 + strings.Count(b.text.String(), "\n")
		return 0, fmt.Errorf("line %d is longer than %d MiB; put one record on each line", line, maxLine>>20)
	}
	if i := bytes.LastIndexAny(p, "\r\n"); i >= 0 {
		b.lineStart = b.text.Len() + i + 1
	}
	return b.text.Write(p)
}

// extension returns the file's extension in lower case, looking through ".gz".
func (f file) extension() string {
	return strings.ToLower(filepath.Ext(strings.TrimSuffix(f.path, ".gz")))
}

// lines yields the lines that are not blank, with their numbers.
func (f file) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.SplitSeq(f.text, "\n") {
			number++
			if trim(line) != "" && !yield(number, line) {
				return
			}
		}
	}
}

// opening returns the first line that is not blank, trimmed.
func (f file) opening() (int, string) {
	for number, line := range f.lines() {
		return number, trim(line)
	}
	return 0, ""
}

// checkCount refuses a file of too many records before any is parsed. A header is not counted.
func (f file) checkCount(limit int, what string, headerLine int) error {
	if strings.Count(f.text, "\n") < limit {
		return nil
	}
	count := 0
	for number := range f.lines() {
		if number > headerLine {
			count++
		}
		if count > limit {
			return input.Errorf("%s lists more than %d %s; use a part of it", f.path, limit, what)
		}
	}
	return nil
}

func (f file) source(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

func (f file) errorf(line int, format string, args ...any) error {
	return input.Errorf("%s: %w", f.source(line), fmt.Errorf(format, args...))
}
