package dataset

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// summaries reads a file as one line a question: masked text, topic, answers,
// type and line number.
func summaries(t *testing.T, path string) []string {
	t.Helper()
	questions, err := ReadQuestions(path)
	require.NoError(t, err)
	var lines []string
	for _, q := range questions {
		lines = append(lines, strings.Join([]string{q.Masked("@"), q.Topic, strings.Join(q.Answers, "+"), q.Type, strings.TrimPrefix(q.Source, path)}, " ~ "))
	}
	return lines
}

func TestParseQuestion(t *testing.T) {
	for text, want := range map[string][3]string{
		"who owns [Gull]?":       {"who owns Gull?", "who owns @?", "Gull"},
		" [ Ébel, a|b ] is what": {"Ébel, a|b is what", "@ is what", "Ébel, a|b"},
		"who owns [[Gull] 2]":    {"who owns [Gull] 2", "who owns @", "[Gull] 2"},
		"who owns [Gull :]]":     {"who owns Gull :]", "who owns @", "Gull :]"},
		"where is [m.0zz1]":      {"where is m.0zz1", "where is @", "/m/0zz1"},
	} {
		q, err := ParseQuestion(text)
		require.NoError(t, err)
		assert.Equal(t, want, [3]string{q.Text, q.Masked("@"), q.Topic})
	}
	for _, text := range []string{"", "who", "who [ ]", "who ]a[", "[a] or [b]", "[[a] b] or [c]", "[\xff]", "[a]\x1b", "[a]" + strings.Repeat("?", maxQuestion)} {
		_, err := ParseQuestion(text)
		assert.True(t, input.Is(err), "%.40q", text)
	}
}

func TestQuestionLayoutsAgree(t *testing.T) {
	want := []string{"who owns @ ~ Tally, Red ~ Dorn+Ébel ~  ~ :2", "when was @ built ~ Gull ~ 1967 ~  ~ :4"}
	for name, text := range map[string]string{
		"metaqa.txt":  "\nwho owns [Tally, Red]\tDorn|Ébel\n\nwhen was [Gull] built\t1967\n",
		"three.txt":   "\nwho owns Tally, Red\tTally, Red\tDorn\nwho owns Tally, Red\tTally, Red\tÉbel\nwhen was gull built\tGull\t1967\nwho owns Tally, Red\tTally, Red\tDorn",
		"marked.txt":  "\nwho owns [Tally, Red]\tTally, Red\tDorn|Ébel\n\nwhen was [the bird] built\tGull\t1967",
		"header.csv":  "id,Answers,Question\n1,Dorn | Ébel,\"who owns [Tally, Red]\"\n,,\n2,1967,when was [Gull] built\n",
		"header2.csv": "question;topic;answer\nwho owns Tally, Red;Tally, Red;Dorn\nwho owns Tally, Red;Tally, Red;Ébel\nwhen was Gull built;Gull;1967",
		"lines.jsonl": `
{"id": 1, "question": "who owns [Tally, Red]", "answers": ["Dorn", " Ébel"]}

{"question": "when was Gull built", "topic": "Gull", "answers": ["1967"]}`,
	} {
		assert.Equal(t, want, summaries(t, save(t, name, text)), name)
	}
}

func TestMentionOfAGivenTopic(t *testing.T) {
	for _, c := range [][3]string{
		{"is a gull in Gull", "Gull", "is a gull in @"},
		{"the party of art", "art", "the party of @"},
		{"who is ann_vell 's ann ?", "ann", "who is ann_vell 's @ ?"},
		{"who is Ann Vell", "ann_vell", "who is @"},
		{"who owns [Gull] 2", "[Gull] 2", "who owns @"},
		{"who [else] owns [Gull]", "Gull", "who [else] owns @"},
		{"谁拥有海鸥号", "海鸥", "谁拥有@号"},
		{"who owns the bird", "Gull", "who owns the bird"},
	} {
		q, err := newQuestion(c[0], c[1], nil, "")
		require.NoError(t, err)
		assert.Equal(t, c[2], q.Masked("@"))
		assert.Equal(t, c[1], q.Topic)
	}
}

func TestMetaQATypes(t *testing.T) {
	path := save(t, "qa_dev.txt.gz", gzipped(t, "who owns [a]\tb\nwho built [a]\t\n"))
	types := filepath.Join(filepath.Dir(path), "qa_dev_qtype.txt")
	require.NoError(t, os.WriteFile(types, []byte("ship_to_guild\r\nship_to_port\r\n"), 0o600))
	assert.Equal(t, []string{"who owns @ ~ a ~ b ~ ship_to_guild ~ :1", "who built @ ~ a ~  ~ ship_to_port ~ :2"}, summaries(t, path))

	require.NoError(t, os.WriteFile(types, []byte("ship_to_guild\n"), 0o600))
	_, err := ReadQuestions(path)
	assert.ErrorContains(t, err, "qa_dev_qtype.txt has 1 types for the 2 questions")
}

func TestPathQuestion(t *testing.T) {
	assert.Equal(t, []string{
		"who is @ 's mate 's mate ? ~ ann ~ bo+ann ~ mate#mate ~ :1",
		"what does @ 's ship carry ? ~ Bo_(pilot) ~ Tar_(raw)+Oil/Wax_(dry)+Salt ~ ship#carries ~ :2",
	}, summaries(t, save(t, "PQ.txt",
		"who is ann 's mate 's mate ?\tann(bo/ann/)\tann#mate#cy#mate#ann#<end>#ann\n"+
			" what does Bo_(pilot) 's ship carry ?\tOil/Wax_(dry)(Tar_(raw)/Oil/Wax_(dry)/Salt/)\tBo_(pilot)#ship#Gull#carries#Oil/Wax_(dry)\n")))
}

const webQSPSample = `{"Version": "1.0", "Questions": [
{"RawQuestion": "who owns the gull?", "Parses": [
  {"TopicEntityMid": null, "Answers": []},
  {"TopicEntityMid": "m.0zz1", "PotentialTopicEntityMention": "gull", "InferentialChain": ["a.b", "c.d"],
   "Answers": [{"AnswerArgument": "m.0zz2"}]},
  {"TopicEntityMid": "m.0zz9", "Answers": [{"AnswerArgument": "m.0zz2"}, {"AnswerArgument": "g.11zz_0xq"}]}]},
{"RawQuestion": "when?", "Parses": [{"TopicEntityMid": "m.0zz1", "Answers": [{"AnswerType": "Value", "AnswerArgument": "1967"}]}]},
{"RawQuestion": "why?", "Parses": []}
]}`

func TestWebQSPKeepsWhatCannotBeAnswered(t *testing.T) {
	assert.Equal(t, []string{
		"who owns the @? ~ /m/0zz1 ~ /m/0zz2+/g/11zz_0xq ~ a.b#c.d ~ :2",
		"when? ~ /m/0zz1 ~ 1967 ~  ~ :7",
		"why? ~  ~  ~  ~ :8",
	}, summaries(t, save(t, "WebQSP.json", webQSPSample)))
}

func TestQuestionRefusals(t *testing.T) {
	const good = `{"question": "who owns [a]", "answers": []}` + "\n"
	assertRefusals(t, ReadQuestions, []refusal{
		{"unmarked.txt", "who owns [a]\tb\nwho owns a\tb\n", `:2: the question "who owns a" does not mark one topic`},
		{"cut.txt", "who owns [a]\tb\nwho owns [b]", ":2: expected the 2 fields"},
		{"noted.txt", "who owns [a]\tb\tchecked\n", ":1: cannot tell what the columns hold"},
		{"titles.csv", "question,start,gold\nwho owns a,a,b\n", ":1: cannot tell what the columns hold"},
		{"pandas.csv", "question,answers\nwho owns [a],\"['b', 'c']\"\n", `:2: the answers "['b', 'c']" look like a program's list`},
		{"long.txt", "[a]" + strings.Repeat("?", maxQuestion) + "\tb\n", ":1: the question"},
		{"path.txt", "a ?\tb(b/)\ta#r#b\na ?\tb(b/)\ta#r\n", `:2: the path "a#r" is not`},
		{"list.txt", "a ?\tb(c/)\ta#r#b\n", `:1: the answers "b(c/)" are not`},
		{"first.txt", "a ?\tb\ta#r#b#<end>#b\n", `:1: the answers "b" are not`},
		{"typo.jsonl", good + `{"question": "who owns [a]", "answer": "b"}`, `:2: "question" or "answers" is missing`},
		{"number.jsonl", `{"question": "when was [a]", "answers": [1967]}`, `:1: "answers" holds an unexpected number`},
		{"array.jsonl", "[]", ":1: unexpected array; write each question as one JSON object"},
		{"mention.jsonl", `{"question": "é", "mention": [0, 1], "answers": []}`, `:1: "mention" is not [start, end]`},
		{"lines.json", good + good, ":2: invalid character '{' after top-level value; a *.json file must be WebQSP's"},
		{"other.json", good, ":1: found no list of questions"},
		{"empty.json", "", ":1: unexpected end of JSON input"},
		{"blank.json", "{\"Questions\": [\n{}]}", ":2: the RawQuestion is empty"},
	})
}

func TestWriteQuestionsRefusesWhatWouldChange(t *testing.T) {
	for _, q := range []qa.Question{{}, {Text: "a", Mention: [2]int{0, 2}}, {Text: "a", Topic: " b"}, {Text: "a", Answers: []string{""}}, {Text: "a", Topic: "\xff"}} {
		assert.ErrorContains(t, WriteQuestions(io.Discard, []qa.Question{q}), "read back", "%+v", q)
	}
}
