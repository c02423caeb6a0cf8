package inquiry

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

// A Trace follows one question through the pipeline.
type Trace struct {
	// Question has its topic in brackets.
	Question string `json:"question"`
	Topic    string `json:"topic"`
	TopicID  int32  `json:"topic_id"`

	// Candidates counts the Entities that were scored, and Filter says how they were chosen.
	Candidates int    `json:"candidates"`
	Entities   int    `json:"entities"`
	Filter     string `json:"filter"`
	// Fusion and Ranking say how the silos' rows were joined and scored.
	Fusion  string `json:"fusion"`
	Ranking string `json:"ranking"`

	Answers []Answer `json:"answers"`
	// Walks says what kind the answers' walks are.
	Walks string `json:"walks"`
	// Gold is nil unless the gold answers are known.
	Gold *Gold `json:"gold"`
	// Picture is the topic's neighbourhood, for drawing.
	Picture []Node `json:"-"`
	// Notice is [PrivateNotice] if the trace holds anything private.
	Notice string `json:"notice,omitempty"`
}

// An Answer is one of the best candidates.
type Answer struct {
	Entity string  `json:"entity"`
	Score  float32 `json:"score"`
	Gold   bool    `json:"gold"`
	// Walk leads to it from the topic.
	Walk []Step `json:"walk"`
}

// Ask traces a question, such as [Inquiry.Parse] returns, to its top answers.
// An unknown topic is a [TopicError].
func (in *Inquiry) Ask(ctx context.Context, q qa.Question, top int) (*Trace, error) {
	if err := input.Range("top", top, 1, MaxAnswers); err != nil {
		return nil, err
	}
	topic, gold, err := in.link(ctx, q)
	if err != nil {
		return nil, err
	}
	reply, err := in.answerer.Answer(ctx, q, topic)
	if err != nil {
		return nil, err
	}
	order := bestFirst(reply.Scores)
	best := make([]int32, min(top, len(order)))
	for i := range best {
		best[i] = reply.Candidates[order[i]]
	}
	// Under alignment, these are the only names that the silos are asked for.
	if err := in.answerer.Resolve(ctx, best...); err != nil {
		return nil, err
	}

	plan, walks := in.view.Plan, in.newWalker(topic, reply.Walks)
	t := &Trace{
		Question: marked(q), Topic: q.Topic, TopicID: topic, Candidates: len(order), Entities: in.view.Entities.Len(), Notice: in.Notice(),
		Filter: describeFilter(plan), Fusion: describeFusion(plan) + in.seedNote(), Ranking: describeRanking(plan, reply.Tokens), Walks: walks.describe(),
	}
	for i, entity := range best {
		t.Answers = append(t.Answers, Answer{in.name(entity), reply.Values[order[i]], slices.Contains(gold, entity), in.steps(walks.to(entity))})
	}
	if len(gold) > 0 {
		t.Gold = in.judge(q, gold, reply.Scores, order, walks)
	}
	t.Picture = in.draw(walks, best, t.Gold)
	return t, nil
}

// bestFirst returns the positions of the candidates, by falling score.
func bestFirst(scores qa.Scores) []int {
	order := make([]int, len(scores.Values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores.Values[b], scores.Values[a]), cmp.Compare(a, b)) })
	return order
}

// seedNote qualifies any mention of a seeded run's noise.
func (in *Inquiry) seedNote() string {
	if plan := in.view.Plan; !in.view.Simulation || plan.DP.Mechanism == "none" && plan.Sigma.String() == "0" {
		return ""
	}
	return " A simulation: whoever knows the seed can remove the noise."
}

func describeFilter(plan fed.Plan) string {
	if !plan.QA.NeedsNeighbours() {
		return "Every entity is a candidate, as the server was sent no neighbour lists."
	}
	return fmt.Sprintf("Those within %s of the topic in the united neighbour lists.", count(plan.QA.Hops, "hop"))
}

func describeFusion(plan fed.Plan) string {
	silos, width, noise := len(plan.Silos), plan.KGE.Width(), "no noise"
	if plan.PerturbAt == "upload" && plan.Sigma.String() != "0" {
		noise = "noise at σ = " + plan.Sigma.String()
	}
	if plan.DP.Mechanism != "none" {
		noise = fmt.Sprintf("%s at ε = %v", plan.DP.Mechanism, plan.DP.Epsilon)
		if plan.Sigma.String() != "0" && plan.PerturbAt == "upload" {
			noise += ", then σ = " + plan.Sigma.String()
		}
	}
	rows := fmt.Sprintf("%s of %d numbers (%s, %s)", count(silos, "row"), width, plan.KGE.Model, noise)
	switch plan.Fusion {
	case "mean":
		return fmt.Sprintf("An entity has %s, one a silo. The server holds their mean.", rows)
	case "secure":
		return fmt.Sprintf("An entity has %s, one a silo. They stay there, and the server gets the sum of the silos' scores.", rows)
	}
	return fmt.Sprintf("An entity has %s, one a silo. The server joins them into one of %d.", rows, silos*width)
}

func describeRanking(plan fed.Plan, tokens int) string {
	read := fmt.Sprintf("%s reads the question's %d tokens", filepath.Base(plan.Encoder), tokens)
	if tokens == plan.MaxTokens {
		read = fmt.Sprintf("%s reads the question's first %d tokens, and no more", filepath.Base(plan.Encoder), tokens)
	}
	if plan.QA.Ranker == "path" {
		return "The encoder " + read + ". Ranker path scores each walk from the topic by the rows along it."
	}
	return fmt.Sprintf("The encoder %s. Ranker %s scores each candidate by a cosine with its row.", read, plan.QA.Ranker)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
