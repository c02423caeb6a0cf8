package score

import (
	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/qa"
)

// QuestionsOnly is the control, and its target, in which the server has nothing
// from the silos. Gold answers derive from the triples, yet no ε covers them.
const QuestionsOnly = "questions"

// Questions guesses that each question's topic is linked to its answers.
func Questions(questions []qa.Question, entities *graph.Vocabulary, silos []Silo) (results []Result) {
	var guesses []attacks.Pair
	for _, q := range questions {
		topic, knownTopic := entities.ID(q.Topic)
		for _, name := range q.Answers {
			if answer, known := entities.ID(name); known && knownTopic {
				guesses = append(guesses, attacks.Pair{Head: topic, Tail: answer})
			}
		}
	}
	for _, silo := range silos {
		heading := Result{Target: QuestionsOnly, Adversary: Server, Silo: silo.Name, Control: true, ControlKind: QuestionsOnly}
		results = append(results, newTrialAmong(heading, silos).pairs("answers", attacks.None, guesses))
	}
	return results
}
