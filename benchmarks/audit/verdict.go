package audit

import (
	"fmt"
	"math"
	"strings"

	"github.com/fedpriv/fedpriv/attacks"
	"github.com/fedpriv/fedpriv/attacks/score"
)

// verdict sums up the strongest attacks on the worst silos, headline first.
func (f *Findings) verdict() (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if f.refuted() {
		say("The mechanism behind ε = %v leaks more than it should, at 95%% confidence.", *f.Privacy.Epsilon)
	}
	byServer := those(f.Results, func(r score.Result) bool { return r.Adversary == score.Server && !probed(r) })
	probes, server := those(f.Results, probed), "The server"
	if len(probes) > 0 {
		server = "A server that only listens"
	}
	unaided := those(byServer, func(r score.Result) bool { return r.Knowledge != string(attacks.Triples) })
	if named := score.TriplesNamed.Strongest(unaided); named != nil {
		say("%s can name %s of the triples of silo %s.", server, percent(*named.Recall), named.Silo)
		say("That is %s, up to what each relation is called and which way it reads.", means(*named))
		if aided := score.TriplesNamed.Strongest(byServer); *aided.Recall > *named.Recall+0.01 {
			say("Given %d of the triples of silo %s, it names %s of the rest.", aided.Known, aided.Silo, percent(*aided.Recall))
		}
	} else {
		say("How many triples the server can name was not measured.")
	}
	if linked := score.EdgesExposed.Strongest(byServer); linked != nil {
		say("It finds %s of the linked pairs of silo %s, %s.", percent(*linked.Recall), linked.Silo, means(*linked))
		if linked.Attack == "listed" && linked.Guesses > linked.Edges {
			say("They stand among derived pairs, and make up %s of those listed.", percent(*linked.Precision))
		}
	}
	if linked, part := score.EdgesExposed.WorstRelation(byServer); linked != nil && *part.Recall > *score.EdgesExposed.Strongest(byServer).Recall {
		say("Of the relation %s, in silo %s, it finds %s.", part.Relation, linked.Silo, percent(*part.Recall))
	}
	if told := score.AUC.Strongest(byServer); told != nil {
		say("Asked whether a given pair is linked, it reaches an AUC of %.3f on silo %s, where 0.5 is chance.", *told.AUC, told.Silo)
	}
	if len(probes) > 0 {
		say("If it sends probes, which a silo cannot tell from training, it gets the rows up to a rotation.")
		sentences = append(sentences, afterProbes(probes)...)
	}
	if plan := f.subject.Plan; plan.Fusion == "mean" && len(plan.Silos) > 1 {
		say("No attack here takes the mean of the silos' rows apart, so a low figure for rows says little.")
	}
	if !f.subject.Plan.Declared {
		say("It is also sent the list of each silo's entities, which no limit covers.")
	}
	bySilos := those(f.Results, func(r score.Result) bool { return r.Adversary != score.Server })
	if linked := score.EdgesExposed.Strongest(bySilos); linked != nil {
		s := sourceOf(*linked)
		say("%s finds %s of the linked pairs of silo %s, from %s.", capital(s.who()), percent(*linked.Recall), linked.Silo, s.what())
	}
	return append(sentences, f.guarantee())
}

func probed(r score.Result) bool { return r.Knowledge == string(attacks.Rotation) }

// afterProbes says what the rows give away to a server that has probed for them.
func afterProbes(probes []score.Result) (sentences []string) {
	say := func(m score.Measure, format string, text func(float64) string) {
		if r := m.Strongest(probes); r != nil {
			figure, _ := m.Of(*r)
			sentences = append(sentences, fmt.Sprintf("With that undone, "+format+" silo %s%s.", text(*figure), r.Silo, given(*r)))
		}
	}
	say(score.TriplesNamed, "it names %s of the triples of", percent)
	say(score.EdgesExposed, "it finds %s of the linked pairs of", percent)
	say(score.AUC, "it reaches an AUC of %s on", func(auc float64) string { return fmt.Sprintf("%.3f", auc) })
	return sentences
}

func given(r score.Result) string {
	if r.Known == 0 {
		return ""
	}
	return fmt.Sprintf(", with %d known triples", r.Known)
}

// means says what an attack had to go on.
func means(r score.Result) string {
	text := "from " + sourceOf(r).what()
	if strings.Contains(r.Attack, "+rows") {
		text += " and the rows"
	}
	switch attacks.Knowledge(r.Knowledge) {
	case attacks.Triples:
		return text + given(r)
	case attacks.Rotation:
		return "from probes of secure fusion, given the rotation that they leave open" + given(r)
	case attacks.Schema:
		return text + ", with the public schema"
	}
	return text + ", with no side knowledge"
}

func (f *Findings) guarantee() string {
	claim := "There is no privacy guarantee"
	if p := f.Privacy; p.Epsilon != nil {
		claim = fmt.Sprintf("The claim is ε = %v and δ = %v for one triple", *p.Epsilon, *p.Delta)
	}
	if f.Canaries == nil {
		return claim + ", and no canaries were tried."
	}
	return fmt.Sprintf("%s; canaries show ε ≥ %s for a silo's own rows and edges, and could have shown up to %s.", claim, atLeast(f.Canaries.Epsilon), atLeast(f.Canaries.Ceiling))
}

// atLeast rounds a lower bound down.
func atLeast(bound float64) string { return fmt.Sprintf("%.2f", math.Floor(100*bound)/100) }

// judgement says how the subject fared against the limits.
func (f *Findings) judgement() string {
	switch {
	case len(f.Breaches) > 0:
		return "Fails."
	case f.Limits == score.Limits{}:
		return ""
	}
	if f.Simulation {
		return "Passes its limits as a simulation, against the attacks that were run. Noise from a seed protects nothing."
	}
	return "Passes its limits, against the attacks that were run. Only an ε holds against every attack."
}
