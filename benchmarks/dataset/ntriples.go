package dataset

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/formats/rdf"

	"github.com/fedpriv/fedpriv/kge/graph"
)

// freebaseNamespace is what Freebase's dumps put before the ids that the
// benchmarks use bare.
const freebaseNamespace = "http://rdf.freebase.com/ns/"

func parseNTriples(f file) ([]graph.Fact, error) {
	if err := f.checkCount(maxTriples, "triples", 0); err != nil {
		return nil, err
	}
	var facts []graph.Fact
	for number, line := range f.lines() {
		if line = trim(line); strings.HasPrefix(line, "#") {
			continue
		}
		fact, err := parseStatement(line)
		if err != nil {
			return nil, f.errorf(number, "%w", err)
		}
		facts = append(facts, fact)
	}
	return facts, nil
}

func isStatement(line string) bool {
	_, err := parseStatement(line)
	return err == nil
}

func parseStatement(line string) (graph.Fact, error) {
	statement, err := rdf.ParseNQuad(line)
	if err != nil {
		return graph.Fact{}, fmt.Errorf("%.80q is not N-Triples; write <subject> <predicate> <object> . with absolute IRIs", line)
	}
	var names [3]string
	for i, term := range []rdf.Term{statement.Subject, statement.Predicate, statement.Object} {
		text, _, kind, err := term.Parts()
		switch {
		case err != nil:
			return graph.Fact{}, fmt.Errorf("%.80q is not an RDF term; write an IRI, a blank node or a literal", term.Value)
		case kind == rdf.IRI:
			names[i] = strings.TrimPrefix(text, freebaseNamespace)
		case kind == rdf.Literal:
			names[i] = strings.Join(strings.Fields(text), " ") // A name has one line.
		default:
			names[i] = term.Value
		}
	}
	return parseFact(names[0], names[1], names[2])
}
