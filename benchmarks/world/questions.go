package world

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

const (
	maxDegree  = 40 // A question starts at, and passes through, no larger hub.
	maxAnswers = 30 // at any hop

	// Questions share few chains, so that each can be learned from examples.
	questionsPerChain = 150
	minChains         = 6
	oneSiloChance     = 0.25 // of accepting a new chain that stays in one silo

	patience = 50     // failed draws in a row before more chains are admitted
	giveUp   = 20_000 // failed draws in a row before the world counts as exhausted
)

// A chain is the steps from a question's topic to its answers.
type chain []step

// ask draws questions, no two with the same topic and chain.
func ask(rng *rand.Rand, n *network, count, hops int) ([]qa.Question, error) {
	type fact struct {
		topic int32
		chain string
	}
	var questions []qa.Question
	var chains []chain
	admitted, asked := make(map[string]bool), make(map[fact]bool)
	for failures := 0; len(questions) < count; failures++ {
		if failures == giveUp {
			return nil, input.Errorf("questions is %d, but this world has only about %d to ask; lower it, or raise entities or relations", count, len(questions))
		}
		var topic int32
		var c chain
		if len(chains) < max(minChains, count/questionsPerChain) || failures >= patience {
			if topic, c = n.wander(rng, hops); !c.worthAsking(rng) {
				continue
			}
		} else {
			c = pick(rng, chains)
			topic = n.start(rng, c[0])
		}
		answers, name := n.follow(topic, c), n.chainName(c)
		if len(answers) == 0 || asked[fact{topic, name}] {
			continue
		}
		if !admitted[name] {
			admitted[name], chains = true, append(chains, c)
		}
		asked[fact{topic, name}], failures = true, 0
		questions = append(questions, n.question(rng, topic, c, answers))
	}
	return questions, nil
}

// wander takes a random walk, and so finds chains as often as the graph has them.
func (n *network) wander(rng *rand.Rand, hops int) (topic int32, c chain) {
	topic = rng.Int32N(int32(len(n.edges)))
	for at := topic; len(c) < hops; {
		e := pick(rng, n.edges[at])
		at, c = e.to, append(c, e.step)
	}
	return topic, c
}

// worthAsking favours chains that no silo can follow alone. It refuses one that
// ends by turning back, since its answers include where it has just been.
func (c chain) worthAsking(rng *rand.Rand) bool {
	last := len(c) - 1
	if last == 0 {
		return true
	}
	crosses := slices.ContainsFunc(c, func(s step) bool { return s.silo() != c[0].silo() })
	return c[last] != c[last-1].reverse() && (crosses || rng.Float64() < oneSiloChance)
}

// start draws an entity from which the step leads somewhere.
func (n *network) start(rng *rand.Rand, s step) int32 {
	pair := pick(rng, n.pairs[s.relation()])
	if s.backward() {
		return pair[1]
	}
	return pair[0]
}

// follow returns every entity that the chain leads to, or none if it meets a hub
// or fans out too far. An answer set is never cut short.
func (n *network) follow(topic int32, c chain) []int32 {
	reached := []int32{topic}
	for _, s := range c {
		var next []int32
		for _, at := range reached {
			if len(n.edges[at]) > maxDegree {
				return nil
			}
			for _, e := range n.edges[at] {
				if e.step == s {
					next = append(next, e.to)
				}
			}
		}
		slices.Sort(next)
		if reached = slices.Compact(next); len(reached) > maxAnswers {
			return nil
		}
	}
	return reached
}

// chainName writes a chain as a SPARQL property path, such as ^owned_by/built_at.
func (n *network) chainName(c chain) string {
	names := make([]string, len(c))
	for i, s := range c {
		if names[i] = n.relations[s.relation()].name; s.backward() {
			names[i] = "^" + names[i]
		}
	}
	return strings.Join(names, "/")
}

// question nests one phrase for each step, the last step outermost.
func (n *network) question(rng *rand.Rand, topic int32, c chain, answers []int32) qa.Question {
	text := pick(rng, frames)
	for _, s := range slices.Backward(c) {
		phrases := n.relations[s.relation()].tails
		if s.backward() {
			phrases = n.relations[s.relation()].heads
		}
		text = strings.Replace(text, "%s", pick(rng, phrases), 1)
	}
	before, after, _ := strings.Cut(text, "%s")
	name := n.entities[topic].Name
	q := qa.Question{Text: before + name + after, Mention: [2]int{len(before), len(before + name)}, Topic: name, Type: n.chainName(c)}
	for _, answer := range answers {
		q.Answers = append(q.Answers, n.entities[answer].Name)
	}
	return q
}
