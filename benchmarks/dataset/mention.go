package dataset

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// ParseQuestion reads a question whose topic stands in square brackets, as in
// "who wrote [X]". The topic's own name may hold brackets: "who wrote [[X] 2]".
func ParseQuestion(text string) (qa.Question, error) {
	if !utf8.ValidString(text) {
		return qa.Question{}, input.Errorf("the question %.80q is not UTF-8 text; retype it", text)
	}
	q, err := newQuestion(text, "", nil, "")
	if err != nil {
		return qa.Question{}, input.Errorf("%w", err)
	}
	return q, nil
}

// markTopic fills in the mention, and the topic if that is not known, and takes
// the markup out of the text.
func markTopic(q qa.Question) (qa.Question, error) {
	open, end := topicBrackets(q.Text, q.Topic)
	if q.Topic != "" && !strings.Contains(q.Text, "["+q.Topic+"]") {
		// Brackets may be part of the sentence, or mark the mention of an id.
		if q.Mention = findMention(q.Text, q.Topic); q.Mention[1] > 0 || open < 0 {
			return q, nil
		}
	}
	if open < 0 {
		return q, fmt.Errorf("the question %.80q does not mark one topic; put its name in square brackets, as in \"who wrote [X]\"", q.Text)
	}
	mention := trim(q.Text[open+1 : end])
	q.Text, q.Mention = q.Text[:open]+mention+q.Text[end+1:], [2]int{open, open + len(mention)}
	if q.Topic == "" {
		q.Topic = mention
	}
	return q, nil
}

// topicBrackets returns the positions of the brackets around the topic, or else
// of the text's only outermost pair, or else -1.
func topicBrackets(text, topic string) (open, end int) {
	if open = strings.Index(text, "["+topic+"]"); topic != "" && open >= 0 {
		return open, open + len(topic) + 1
	}
	open, end = strings.Index(text, "["), strings.LastIndex(text, "]")
	if open < 0 || end < open || trim(text[open+1:end]) == "" {
		return -1, -1
	}
	depth := 1
	for _, r := range text[open+1 : end] {
		switch {
		case r == '[' && depth <= 0:
			return -1, -1
		case r == '[':
			depth++
		case r == ']':
			depth--
		}
	}
	return open, end
}

// findMention returns where the name first stands as whole words: as it is
// written if possible, else in another case or with spaces for underscores.
func findMention(text, name string) [2]int {
	if name == "" {
		return [2]int{}
	}
	spaced := strings.ReplaceAll(name, "_", " ")
	for _, matches := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return strings.EqualFold(s, name) || strings.EqualFold(s, spaced) },
	} {
		for start := range text {
			end := start + len(name)
			if end <= len(text) && matches(text[start:end]) && isBoundary(text, start) && isBoundary(text, end) {
				return [2]int{start, end}
			}
		}
	}
	return [2]int{}
}

// isBoundary reports whether position i lies inside neither a character nor a word.
func isBoundary(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return (i == len(text) || utf8.RuneStart(text[i])) && (!inWord(before) || !inWord(after))
}

// inWord leaves out letters without case: many of their scripts use no spaces.
func inWord(r rune) bool {
	return r == '_' || unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r)
}
