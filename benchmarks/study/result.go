package study

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// A Result is what a run measured, as metrics.json holds it.
type Result struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	// Synthetic says that the data are made up, and Simulation that the noise came from a seed.
	Synthetic  bool `json:"synthetic"`
	Simulation bool `json:"simulation"`

	// QuestionsSHA256 holds the hash of the train, dev and test files, as far as they were given.
	QuestionsSHA256 map[string]string `json:"questions_sha256"`

	Silos          []string              `json:"silos"`
	TrainQuestions int                   `json:"train_questions"`
	Dev            qa.Metrics            `json:"dev"`
	Test           qa.Metrics            `json:"test"`
	TestByType     map[string]qa.Metrics `json:"test_by_type"`
	// Floor is the test score with no graph at all: see qa.Floor.
	Floor qa.Metrics `json:"floor"`
	// Unanswerable lists the questions, of any set, whose topic or answers the graph lacks.
	Unanswerable []string `json:"unanswerable"`

	Seconds fed.Seconds `json:"seconds"`
	KGE     struct {
		TriplesPerSecond *float64 `json:"triples_per_second"`
	} `json:"kge"`
	Bytes struct {
		Up           int64 `json:"up"`
		Down         int64 `json:"down"`
		PaperFormula int64 `json:"paper_formula"`
		// ToTarget is what had moved when dev Hits@3 first reached the target, if it did.
		ToTarget *int64 `json:"to_target_hits3"`
	} `json:"bytes"`
	Candidates struct {
		Edges  int    `json:"edges"`
		SHA256 string `json:"sha256"`
		// Exposed is the share of the silos' true edges that are in the lists.
		Exposed *float64 `json:"edges_exposed"`
		// CKKSDistance is that of [fed.View].
		CKKSDistance float64 `json:"ckks_distance,omitempty"`
	} `json:"candidates"`
	Privacy  fed.Privacy `json:"privacy"`
	Epochs   []fed.Epoch `json:"epochs"`
	Warnings []string    `json:"warnings"`

	// Ranks holds each test question's rank, or qa.Miss. It has a file of its own.
	Ranks []int `json:"-"`
}

const resultFormat = 1

type ranksFile struct {
	Format int   `json:"format"`
	Test   []int `json:"test"`
}

func newResult(s Settings, server *fed.Server, outcome *fed.Outcome) (*Result, error) {
	r := &Result{
		Format: resultFormat, Synthetic: s.Data.Synthetic, Simulation: outcome.View.Simulation,
		Silos:          server.Plan.Silos,
		TrainQuestions: len(server.Train),
		Dev:            qa.Summarize(outcome.DevRanks),
		Test:           qa.Summarize(outcome.TestRanks),
		TestByType:     qa.ByType(server.Test, outcome.TestRanks),
		Floor:          qa.Summarize(qa.Floor(server.Train, server.Test)),
		Unanswerable:   []string{}, Warnings: []string{},
		Seconds: outcome.Seconds, Privacy: server.Plan.Privacy(), Epochs: outcome.Epochs, Ranks: outcome.TestRanks,
	}
	for _, stranger := range outcome.Strangers {
		r.Unanswerable = append(r.Unanswerable, stranger.String())
	}
	r.Bytes.Up, r.Bytes.Down = outcome.View.Bytes()
	r.Bytes.PaperFormula, r.Bytes.ToTarget = outcome.PaperBytes(), r.BytesToReach(s.TargetHits3)
	r.warn(s.Pipeline.QA)

	digests, err := s.Data.questionDigests()
	if err != nil {
		return nil, err
	}
	r.QuestionsSHA256 = digests

	edges, err := outcome.View.Edges()
	r.Candidates.CKKSDistance = outcome.View.CKKSDistance
	r.Candidates.Edges, r.Candidates.SHA256 = len(edges), graph.Digest(edges)
	return r, err
}

// trainingRate returns triples a second over the time in which any silo was training.
func trainingRate(reports []*fed.SiloReport) *float64 {
	var trainings []fed.Training
	for _, report := range reports {
		trainings = append(trainings, report.Training)
	}
	slices.SortFunc(trainings, func(a, b fed.Training) int { return a.Start.Compare(b.Start) })
	var steps, seconds float64
	var counted time.Time
	for _, t := range trainings {
		steps += float64(t.Steps)
		if t.End.After(counted) {
			seconds += min(t.End.Sub(t.Start), t.End.Sub(counted)).Seconds()
			counted = t.End
		}
	}
	if steps == 0 || seconds == 0 {
		return nil
	}
	return new(steps / seconds)
}

// BytesToReach returns the bytes that had moved when dev Hits@3 first reached a level; nil if it never did.
func (r *Result) BytesToReach(hits3 float64) *int64 {
	for _, epoch := range r.Epochs {
		if epoch.Dev.Hits3 >= hits3 {
			return &epoch.Bytes
		}
	}
	return nil
}

// addSilos adds the figures that only someone who sees the silos too can know.
func (r *Result) addSilos(server *fed.View, reports []*fed.SiloReport) error {
	r.KGE.TriplesPerSecond = trainingRate(reports)
	var truth []graph.Edge
	for _, report := range reports {
		g, err := siloTriples(report.Dir)
		if err != nil {
			return err
		}
		truth = graph.Union(truth, g.Edges())
	}
	listed, err := server.Edges()
	if len(truth) > 0 {
		shared := len(truth) + len(listed) - len(graph.Union(truth, listed))
		r.Candidates.Exposed = new(float64(shared) / float64(len(truth)))
	}
	return err
}

func siloTriples(dir string) (*graph.Graph, error) {
	view, err := fed.OpenView(dir)
	if err != nil {
		return nil, err
	}
	return view.Triples()
}

func (r *Result) warn(config qa.Config) {
	const examples, lowCoverage = 3, 0.8
	if n := len(r.Unanswerable); n > 0 {
		r.Warnings = append(r.Warnings, r.Unanswerable[:min(examples, n)]...)
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"questions that the graph cannot answer, each scored 0: %d; %s lists them under \"unanswerable\". Check their spelling and case against the graph",
			n, resultFile))
	}
	// Under a guarantee, lists that miss the answer are the mechanism's doing.
	if r.Dev.Coverage < lowCoverage && config.NeedsNeighbours() && r.Privacy.Epsilon == nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"only %.0f%% of dev questions have an answer among their candidates; if they take more than %d hops, raise --hops", 100*r.Dev.Coverage, config.Hops))
	}
}

func (r *Result) write(dir string) error {
	if err := store.WriteJSON(filepath.Join(dir, ranksName), ranksFile{resultFormat, r.Ranks}); err != nil {
		return err
	}
	return store.WriteJSON(filepath.Join(dir, resultFile), r)
}
