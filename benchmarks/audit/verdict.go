package audit

import (
	"fmt"
	"math"
	"slices"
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
	byServer := those(f.Results, func(r score.Result) bool { return r.Adversary == score.Server })
	heard, probes := those(byServer, func(r score.Result) bool { return !probed(r) }), those(byServer, probed)
	switch worst := score.TriplesNamed.Strongest(byServer); {
	case len(probes) == 0:
		sentences = append(sentences, byListening("The server", heard)...)
	case worst != nil && probed(*worst):
		sentences = slices.Concat(sentences, byProbing(probes), byListening(listener, heard))
	default:
		sentences = slices.Concat(sentences, byListening(listener, heard), byProbing(probes))
	}
	if plan := f.subject.Plan; plan.Fusion == "mean" && len(plan.Silos) > 1 {
		say("No attack here takes the mean of the silos' rows apart, so a low figure for rows says little.")
	}
	if !f.subject.Plan.Declared {
		say("The server is also sent the list of each silo's entities, which no limit covers.")
	}
	bySilos := those(f.Results, func(r score.Result) bool { return r.Adversary != score.Server })
	if linked := score.EdgesExposed.Strongest(bySilos); linked != nil {
		s := sourceOf(*linked)
		say("%s finds %s of the linked pairs of silo %s, from %s.", capital(s.who()), percent(*linked.Recall), linked.Silo, s.what())
	}
	return append(sentences, f.guarantee())
}

func probed(r score.Result) bool { return r.Knowledge == string(attacks.Rotation) }

const listener = "A server that only listens"

// byListening says what the server works out from a run that keeps to the protocol.
func byListening(server string, heard []score.Result) (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	unaided := those(heard, func(r score.Result) bool { return r.Knowledge != string(attacks.Triples) })
	if named := score.TriplesNamed.Strongest(unaided); named != nil {
		say("%s can name %s of the triples of silo %s.", server, percent(*named.Recall), named.Silo)
		say("That is %s, up to what each relation is called and which way it reads.", means(*named))
		if aided := score.TriplesNamed.Strongest(heard); *aided.Recall > *named.Recall+0.01 {
			say("Given %d of the triples of silo %s, it names %s of the rest.", aided.Known, aided.Silo, percent(*aided.Recall))
		}
	} else {
		say("How many triples the server can name was not measured.")
	}
	if linked := score.EdgesExposed.Strongest(heard); linked != nil {
		say("It finds %s of the linked pairs of silo %s, %s.", percent(*linked.Recall), linked.Silo, means(*linked))
		if linked.Attack == "listed" && linked.Guesses > linked.Edges {
			say("They stand among derived pairs, and make up %s of those listed.", percent(*linked.Precision))
		}
	}
	if linked, part := score.EdgesExposed.WorstRelation(heard); linked != nil && *part.Recall > *score.EdgesExposed.Strongest(heard).Recall {
		say("Of the relation %s, in silo %s, it finds %s.", part.Relation, linked.Silo, percent(*part.Recall))
	}
	if told := score.AUC.Strongest(heard); told != nil {
		say("Asked whether a given pair is linked, it reaches an AUC of %.3f on silo %s, where 0.5 is chance.", *told.AUC, told.Silo)
	}
	return sentences
}

// byProbing says what secure fusion gives away to a server that chooses its queries.
func byProbing(probes []score.Result) (sentences []string) {
	server := "A server that sends probes, and undoes the rotation that they leave,"
	say := func(m score.Measure, format string, text func(float64) string) {
		if r := m.Strongest(probes); r != nil {
			figure, _ := m.Of(*r)
			sentences, server = append(sentences, fmt.Sprintf("%s "+format+" silo %s%s.", server, text(*figure), r.Silo, given(*r))), "That way it"
		}
	}
	say(score.TriplesNamed, "can name %s of the triples of", percent)
	say(score.EdgesExposed, "finds %s of the linked pairs of", percent)
	say(score.AUC, "reaches an AUC of %s on", func(auc float64) string { return fmt.Sprintf("%.3f", auc) })
	return append(sentences, "A silo cannot tell probes from training.")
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
