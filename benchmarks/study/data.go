package study

import (
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// SiloStats describe one silo's share of a corpus, or the whole.
type SiloStats struct {
	Silo      string   `json:"silo"`
	Relations []string `json:"relations"`
	Entities  int      `json:"entities"`
	Triples   int      `json:"triples"`
	// AnswersReached is the share of all gold answers that lie within the hops of
	// their topic over these triples alone, and QuestionsReached the share of
	// questions with such an answer. They are nil without questions.
	AnswersReached   *float64 `json:"answers_reached"`
	QuestionsReached *float64 `json:"questions_reached"`
}

// Stats describe a corpus.
type Stats struct {
	Silos     []SiloStats `json:"silos"`
	Whole     SiloStats   `json:"whole"`
	Questions int         `json:"questions"`
}

// Stats counts what each silo holds, and what it reaches when hop i follows at most caps[i] neighbours.
func (c *Corpus) Stats(caps []int) (stats Stats, err error) {
	entities, questions := c.vocabulary(), slices.Concat(c.Train, c.Dev, c.Test)
	stats.Questions, stats.Silos = len(questions), make([]SiloStats, len(c.Silos))
	for i, silo := range c.Silos {
		if stats.Silos[i], err = describe(silo.Name, silo.Facts, entities, questions, caps); err != nil {
			return stats, err
		}
	}
	stats.Whole, err = describe("all silos", c.facts(), entities, questions, caps)
	return stats, err
}

func describe(name string, facts []graph.Fact, entities *graph.Vocabulary, questions []qa.Question, caps []int) (SiloStats, error) {
	g, err := graph.New(entities, facts)
	if err != nil {
		return SiloStats{}, err
	}
	stats := SiloStats{Silo: name, Relations: g.Relations.Names(), Entities: graph.Entities(facts).Len(), Triples: len(g.Triples)}
	neighbours := graph.NewNeighbours(entities.Len(), g.Edges())
	var answers, answersReached, questionsReached float64
	for _, q := range questions {
		answers += float64(len(q.Answers))
		topic, known := entities.ID(q.Topic)
		if !known {
			continue
		}
		candidates, before := neighbours.Candidates(topic, caps), answersReached
		for _, answer := range q.Answers {
			id, known := entities.ID(answer)
			if _, found := slices.BinarySearch(candidates, id); known && found {
				answersReached++
			}
		}
		if answersReached > before {
			questionsReached++
		}
	}
	if answers > 0 {
		stats.AnswersReached, stats.QuestionsReached = new(answersReached/answers), new(questionsReached/float64(len(questions)))
	}
	return stats, nil
}

// Split stores the corpus in the folder out as separate parties would hold it:
// a file for each silo, the entities and relations, the questions, and a config that names them.
func (c *Corpus) Split(out string) error {
	return store.Folder(out, func(dir string) error {
		config := map[string]any{"format": configFormat, "entities": entitiesName}
		errs := []error{writeDeclaration(dir, c.declaration())}
		var silos []string
		for _, silo := range c.Silos {
			file := filepath.Join("silos", silo.Name+".tsv")
			silos = append(silos, silo.Name+"="+file)
			errs = append(errs, store.Write(filepath.Join(dir, file), func(w io.Writer) error { return dataset.WriteGraph(w, silo.Facts) }))
		}
		config["silo"] = silos
		for name, questions := range map[string][]qa.Question{"train": c.Train, "dev": c.Dev, "test": c.Test} {
			if len(questions) > 0 {
				config[name] = name + ".jsonl"
				errs = append(errs, store.Write(filepath.Join(dir, name+".jsonl"), func(w io.Writer) error { return dataset.WriteQuestions(w, questions) }))
			}
		}
		return errors.Join(append(errs, store.WriteYAML(filepath.Join(dir, configFile), config))...)
	})
}
