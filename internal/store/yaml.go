package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/fedpriv/fedpriv/internal/input"
)

const maxYAML = 16 << 20

// WriteYAML stores a value as [ReadYAML] reads it.
func WriteYAML(path string, value any) error {
	var root yaml.Node
	if err := root.Encode(value); err != nil {
		return err
	}
	quoteCurly(&root)
	return Write(path, func(w io.Writer) error { return yaml.NewEncoder(w).Encode(&root) })
}

func quoteCurly(node *yaml.Node) {
	if curlyQuoted.MatchString(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteCurly(child)
	}
}

// ReadYAML is [ParseYAML] on a file that a person may have typed. It also
// refuses what YAML would read otherwise than they meant it.
func ReadYAML(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return input.Errorf("%w", err)
	}
	defer file.Close() //nolint:errcheck // Only read.
	text, err := io.ReadAll(io.LimitReader(file, maxYAML+1))
	if err != nil {
		return input.Errorf("%w", err)
	}
	if len(text) > maxYAML {
		return input.Errorf("%s is larger than %d MiB, too large for a YAML file; check that it is the right file", path, maxYAML>>20)
	}
	var document yaml.Node
	if err = ParseYAML(text, &document); err == nil {
		err = checkTyped(document.Content[0])
	}
	if err == nil {
		err = ParseYAML(text, value) // from the text, since decoding a node lets unknown keys pass
	}
	if err != nil {
		return input.Errorf("%s: %w", path, err)
	}
	return nil
}

// ParseYAML decodes one document, in which an unknown key is an error.
func ParseYAML(text []byte, value any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(value); err != nil {
		if errors.Is(err, io.EOF) {
			return errors.New("it is empty")
		}
		return reword(err)
	}
	for {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || next.Content[0].Tag != "!!null" {
			return errors.New("a line of --- starts a second document; remove that line")
		}
	}
}

var (
	curlyQuoted = regexp.MustCompile(`^[“”„‘’‚].*[“”‘’]$`)
	octal       = regexp.MustCompile(`^0[0-7]+$`)
)

func checkTyped(node *yaml.Node) error {
	for i, child := range node.Content {
		isValue := node.Kind == yaml.MappingNode && i%2 == 1
		switch {
		case child.Kind != yaml.ScalarNode:
			if err := checkTyped(child); err != nil {
				return err
			}
		case child.Style == 0 && curlyQuoted.MatchString(child.Value):
			return fmt.Errorf(`line %d: %.80q is in curly quotes, which YAML keeps as text; type straight ones (")`, child.Line, child.Value)
		case child.Tag == "!!null" && !isValue:
			return fmt.Errorf("line %d: YAML takes %q for nothing; remove it, or put it in quotes if it is a name", child.Line, child.Value)
		case child.Tag == "!!int" && isValue && octal.MatchString(child.Value):
			return fmt.Errorf("line %d: YAML takes %q for an octal number; drop the leading zero, or put it in quotes if it is a name", child.Line, child.Value)
		}
	}
	return nil
}

// The library's messages speak of Go's types and of its scanner. These say what to do.
var rewordings = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`field (.*) not found in type \S+$`), `"$1" is not a key of this file; check its spelling and indentation`},
	{regexp.MustCompile(`mapping key (.*) already defined at line (\d+)$`), "$1 is on line $2 too; keep one"},
	{regexp.MustCompile(`cannot construct \S+(.*) into \[\]\S+$`), "the value$1 is not a list; write it as [a, b]"},
	{regexp.MustCompile(`cannot construct \S+(.*) into float64$`), "the value$1 is not a number; write it without quotes, with a point for decimals"},
	{regexp.MustCompile(`cannot construct \S+(.*) into u?int\d*$`), "the value$1 is not a whole number; write it in digits, without quotes"},
	{regexp.MustCompile(`cannot construct \S+(.*) into bool$`), "the value$1 is not true or false"},
	{regexp.MustCompile(`cannot construct \S+(.*) into string$`), "expected one name; put it in quotes if it holds brackets or a colon"},
	{regexp.MustCompile(`cannot construct \S+(.*) into \S+$`), "the value$1 stands where lines of the form KEY: VALUE belong"},
	{regexp.MustCompile(`found (character that cannot start any token|a tab character .*)$`), "$0; indent with spaces, not tabs, and put a name that starts with ` @ or % in quotes"},
	{regexp.MustCompile(`(expected alphabetic or numeric character|unknown anchor .*)$`), "$0; put a name that starts with * or & in quotes"},
	{regexp.MustCompile(`(mapping values are not allowed in this context|could not find expected ':')$`), "$0; near there, check the indentation, and that an ordinary space follows each key's colon"},
	{regexp.MustCompile(`(invalid|incomplete) .*(UTF-8|Unicode).*|control characters are not allowed`), "this is not UTF-8 text; save the file as UTF-8"},
}

func reword(err error) error {
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		err = all.Errors[0]
	}
	fault, ofLibrary := errors.AsType[*yaml.LoadError](err)
	if !ofLibrary {
		return err
	}
	message := fault.Message
	for _, r := range rewordings {
		if r.pattern.MatchString(message) {
			message = r.pattern.ReplaceAllString(message, r.advice)
			break
		}
	}
	if fault.Mark.Line == 0 {
		return errors.New(message)
	}
	return fmt.Errorf("line %d: %s", fault.Mark.Line, message)
}
