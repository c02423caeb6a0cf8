package dataset

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/fedpriv/fedpriv/qa"
)

type webQSPQuestion struct {
	RawQuestion string
	Parses      []struct {
		TopicEntityMid              string
		PotentialTopicEntityMention string
		InferentialChain            []string
		Answers                     []struct{ AnswerArgument string }
	}
}

func parseWebQSP(f file) ([]qa.Question, error) {
	const fix = `a *.json file must be WebQSP's, {"Questions": […]}; name JSON Lines *.jsonl`
	var document struct{ Questions []json.RawMessage }
	err := json.Unmarshal([]byte(f.text), &document)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, f.errorf(1+strings.Count(f.text[:max(syntax.Offset-1, 0)], "\n"), "%w; %s", err, fix)
	}
	if err != nil || document.Questions == nil {
		return nil, f.errorf(1, "found no list of questions; %s", fix)
	}
	questions := make([]qa.Question, len(document.Questions))
	line, rest := 1, f.text
	for i, raw := range document.Questions {
		// The decoder tells no positions, but each raw message is in the text.
		before, after, _ := strings.Cut(rest, string(raw))
		line += strings.Count(before, "\n")
		var entry webQSPQuestion
		if err = decode(string(raw), &entry); err == nil {
			questions[i], err = entry.question()
		}
		if err != nil {
			return nil, f.errorf(line, "%w", err)
		}
		questions[i].Source = f.source(line)
		line, rest = line+strings.Count(string(raw), "\n"), after
	}
	return questions, nil
}

// question takes its topic from the first parse that has one. Every parse is a
// valid reading, so all their answers count. Answers that are values, such as
// dates, are kept as names: they are misses unless the graph holds them.
func (w webQSPQuestion) question() (qa.Question, error) {
	q := qa.Question{Text: trim(w.RawQuestion)}
	if err := checkText("RawQuestion", q.Text, maxQuestion); err != nil {
		return q, err
	}
	for _, parse := range w.Parses {
		if q.Topic == "" && parse.TopicEntityMid != "" {
			q.Topic, q.Type = parse.TopicEntityMid, strings.Join(parse.InferentialChain, "#")
			q.Mention = findMention(q.Text, trim(parse.PotentialTopicEntityMention))
		}
		for _, answer := range parse.Answers {
			q.Answers = append(q.Answers, answer.AnswerArgument)
		}
	}
	return tidy(q)
}
