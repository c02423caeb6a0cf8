package inquiry

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry/inquirytest"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/input"
)

const aboutTheShip = "name the deckhands on [" + inquirytest.Ship + "]"

func opened(t *testing.T, dir string, options Options) *Inquiry {
	in, err := Open(t.Context(), dir, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Close()) })
	return in
}

func traced(t *testing.T, in *Inquiry, text string, gold ...string) *Trace {
	q, err := in.Parse(text, gold...)
	require.NoError(t, err)
	trace, err := in.Ask(t.Context(), q, 10)
	require.NoError(t, err)
	return trace
}

func asJSON(t *testing.T, values ...any) string {
	text, err := json.Marshal(values)
	require.NoError(t, err)
	return string(text)
}

func TestTracesAgreeWithTheRun(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		"ranker=path", "ranker=anchor hops=3 cap1=3", "ranker=relchain fusion=mean", "ranker=anchor fusion=secure", "align=true", "ranker=anchor candidates=all",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			dir := inquirytest.Train(t, strings.Fields(settings)...)
			run, err := study.OpenRun(dir)
			require.NoError(t, err)
			in, batch := opened(t, dir, Options{ShowPrivate: true}), NewBatch()
			listing, err := in.List("", "", 0, 1000)
			require.NoError(t, err)
			require.Len(t, listing.Questions, run.Result.Test.Questions)
			for _, listed := range listing.Questions {
				q, err := in.Parse(listed.Question)
				require.NoError(t, err)
				trace, err := in.Ask(t.Context(), q, 3)
				if batch.Add(q, trace, err); err != nil {
					assert.Equal(t, NotInGraph, listed.Outcome)
					continue
				}
				assert.Equal(t, Listed{trace.Question, trace.Gold.Outcome, trace.Gold.Rank}, listed)
				assert.Equal(t, "test", trace.Gold.Set)
				if in.view.Plan.QA.NeedsNeighbours() {
					requireWalksAreTrue(t, trace)
				}
			}
			batch.Finish()
			assert.Equal(t, run.Result.Test, batch.Metrics)
			assert.Equal(t, listing.Counts, batch.Outcomes)
			assert.Equal(t, 2, batch.Outcomes[NotInGraph])
			assert.Len(t, batch.Refused, 1)
		})
	}
}

func requireWalksAreTrue(t *testing.T, trace *Trace) {
	requireTrue := func(step Step) {
		require.NotEmpty(t, step.Private.Triples)
		for _, triple := range step.Private.Triples {
			require.ElementsMatch(t, []string{step.From, step.To}, []string{triple.Head, triple.Tail})
		}
	}
	for _, answer := range trace.Answers {
		at := trace.Topic
		for _, step := range answer.Walk {
			require.Equal(t, at, step.From)
			requireTrue(step)
			at = step.To
		}
		require.Equal(t, answer.Entity, at)
	}
	for _, node := range trace.Picture[1:] {
		require.Equal(t, trace.Picture[node.Parent].To, node.From)
		require.GreaterOrEqual(t, node.More, 0)
		requireTrue(node.Step)
	}
}

func TestVerdictsTellTheCauseOfAMiss(t *testing.T) {
	t.Parallel()
	in := opened(t, inquirytest.Train(t, "cap2=3"), Options{})
	answers, fromCargo := traced(t, in, aboutTheShip).Answers, "who crews the ship of ["+inquirytest.Cargo+"]"
	require.Len(t, answers, 6)
	reached := traced(t, in, fromCargo).Answers
	crew := []string{inquirytest.Script, "Zoe Twin", "zoe twin"}
	capped := crew[slices.IndexFunc(crew, func(name string) bool {
		return !slices.ContainsFunc(reached, func(a Answer) bool { return a.Entity == name })
	})]
	for _, test := range []struct {
		question string
		gold     []string
		outcome  Outcome
		rank     int
		says     string
	}{
		{aboutTheShip, []string{"Nobody", answers[0].Entity}, First, 1, "came first"},
		{aboutTheShip, []string{answers[4].Entity, answers[2].Entity}, RankedTooLow, 3, answers[2].Entity + " was a candidate, but 2 wrong ones"},
		{fromCargo, []string{"Nobody", inquirytest.Hermit}, NeverACandidate, 0, "Zed Hermit is 3 hops away, and this run follows 2"},
		{fromCargo, []string{inquirytest.Hermit, capped}, NeverACandidate, 0, capped + " is 2 hops away, but beyond the cap"},
		{fromCargo, []string{"Nobody", in.known.test[0].Topic}, NeverACandidate, 0, "no gold answer within 3 hops"},
		{aboutTheShip, []string{"Nobody"}, NotInGraph, 0, "Not in the graph"},
	} {
		gold := traced(t, in, test.question, test.gold...).Gold
		assert.Equal(t, []any{test.outcome, test.rank, "given"}, []any{gold.Outcome, gold.Rank, gold.Set})
		assert.Contains(t, gold.Verdict, test.says)
	}
	assert.Nil(t, traced(t, in, aboutTheShip).Gold)
	assert.Equal(t, "train", traced(t, in, marked(in.known.train[0])).Gold.Set)
}

func TestTopicsAreFoundOrSuggested(t *testing.T) {
	t.Parallel()
	in := opened(t, inquirytest.Train(t), Options{})
	for text, want := range map[string]string{
		"who crews Zéphyr II?":                  "who crews [Zéphyr II]?",
		"who crews zephyr ii":                   "who crews [Zéphyr II]",
		"who crews [ZEPHYR_II]":                 "who crews [Zéphyr II]",
		"who taught zoe twin":                   "who taught [zoe twin]",
		"did Zed Hermit carry zinc":             "did [Zed Hermit] carry zinc",
		"where is [" + inquirytest.Script + "]": "where is [" + inquirytest.Script + "]",
	} {
		assert.Equal(t, want, traced(t, in, text).Question)
	}
	assert.Equal(t, "test", traced(t, in, in.known.test[0].Text).Gold.Set)

	refusal := func(text string) error {
		q, err := in.Parse(text)
		if err == nil {
			_, err = in.Ask(t.Context(), q, 1)
		}
		require.True(t, input.Is(err), "%q gave %v", text, err)
		return err
	}
	twins := []Suggestion{{"Zoe Twin", "who taught [Zoe Twin]"}, {"zoe twin", "who taught [zoe twin]"}}
	for text, want := range map[string][]Suggestion{
		"who taught ZOE TWIN":         twins,
		"who taught [ZOE TWIN]":       twins,
		"who crews [Zephir II]":       {{inquirytest.Ship, "who crews [Zéphyr II]"}},
		"who crews Zephir II":         {{inquirytest.Ship, ""}},
		"who is [Hermit]":             {{inquirytest.Hermit, "who is [Zed Hermit]"}},
		"has Zed Hermit carried Zinc": {{inquirytest.Hermit, "has [Zed Hermit] carried Zinc"}, {inquirytest.Cargo, "has Zed Hermit carried [Zinc]"}},
		"who is [⁂]":                  {},
	} {
		unknown, ok := errors.AsType[*TopicError](refusal(text))
		require.True(t, ok, text)
		assert.Equal(t, want, unknown.Suggestions[:min(len(unknown.Suggestions), max(1, len(want)))], text)
	}
	for text, want := range map[string]string{
		" \t":                          "the question is empty",
		strings.Repeat("why ", 600):    "shorten it to 2000",
		"is [Zinc] on [Zéphyr II]":     "does not mark one topic",
		"who carries Zinc\xff":         "not UTF-8",
		"who \x1b[31m carries [Zinc]":  "control character",
		"who \x07 carries Zinc, then?": "control character",
	} {
		require.ErrorContains(t, refusal(text), want)
	}
	assert.Equal(t, []string{inquirytest.Ship}, in.Complete("zeph", 5))
	assert.Equal(t, []string{"Zoe Twin", "zoe twin"}, in.Complete("twi", 5))
}

func TestAlignmentResolvesOnlyTheAnswersShown(t *testing.T) {
	t.Parallel()
	in := opened(t, inquirytest.Train(t, "align=true"), Options{})
	assert.Empty(t, in.Complete("zoe", 5), "the server never looked these names up")
	q, err := in.Parse("who taught [Zoe Twin]")
	require.NoError(t, err)
	trace, err := in.Ask(t.Context(), q, 1)
	require.NoError(t, err)
	assert.NotContains(t, trace.Answers[0].Entity, "#")
	hidden := 0
	for _, node := range trace.Picture {
		if strings.HasPrefix(node.To, "#") {
			hidden++
		} else {
			assert.Contains(t, []string{"Zoe Twin", inquirytest.Ship, inquirytest.Cargo, trace.Answers[0].Entity}, node.To)
		}
	}
	assert.Positive(t, hidden)

	// What the server has learned it does not ask again, so it needs no silos for it.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		ids, err := in.answerer.Find(cancelled, "Zoe Twin", trace.Answers[0].Entity)
		require.NoError(t, err)
		require.NoError(t, in.answerer.Resolve(cancelled, ids...))
	}
}

func TestARunThatHasLostSomeOfItsFiles(t *testing.T) {
	t.Parallel()
	dir := inquirytest.Train(t)
	testFile, known := filepath.Join(dir, "..", "data", "test.jsonl"), "who owns ["+inquirytest.Ship+"]"
	whole := traced(t, opened(t, dir, Options{}), known)
	require.NotNil(t, whole.Gold)
	requireNoGold := func(why string) {
		in := opened(t, dir, Options{})
		require.Len(t, in.Warnings(), 1)
		assert.Contains(t, in.Warnings()[0], why)
		trace := traced(t, in, known)
		assert.Nil(t, trace.Gold)
		assert.Equal(t, whole.Answers, trace.Answers)
	}

	original, err := os.ReadFile(testFile)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(testFile, []byte(strings.ReplaceAll(string(original), `"answers":["`, `"answers":["x`)), 0o600))
	requireNoGold("test.jsonl has changed since the run")
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "silos")))
	requireNoGold("test.jsonl has changed since the run")
	require.NoError(t, os.WriteFile(testFile, original, 0o600))
	assert.Equal(t, whole, traced(t, opened(t, dir, Options{}), known))
	_, err = Open(t.Context(), dir, Options{ShowPrivate: true})
	require.ErrorContains(t, err, "needs the silos' folders")

	for _, file := range []string{"metrics.json", "ranks.json", "config.yaml"} {
		require.NoError(t, os.Remove(filepath.Join(dir, file)))
	}
	requireNoGold("metrics.json")

	require.NoError(t, os.Truncate(filepath.Join(dir, "server", "crews.safetensors"), 1000))
	_, err = Open(t.Context(), dir, Options{})
	require.ErrorContains(t, err, "crews.safetensors has changed since it was written")
	assert.True(t, input.Is(err))
}

func TestPrintKeepsNamesFromDrivingTheTerminal(t *testing.T) {
	const name = "a\x1b[2J\u202e\nb"
	step := Step{From: name, To: name, Private: &Truth{[]Triple{{name, name, name, name}}}}
	trace := Trace{
		Question: name, Topic: name, Entities: 1, Answers: []Answer{{Entity: name, Walk: []Step{step}}},
		Gold: &Gold{Answers: []GoldAnswer{{Entity: name}}, Verdict: name, Walk: []Step{{From: name, To: name}}},
	}
	var printed strings.Builder
	require.NoError(t, trace.Print(&printed))
	assert.Equal(t, 12, strings.Count(printed.String(), `a\x1b[2J\u202e\nb`))
	assert.NotContains(t, printed.String(), "\x1b")
}
