package dataset

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge/graph"
)

var graphSchema = &schema{
	separators: []string{"\t", "|", ";", ","},
	titles: titles(
		[]string{"head", "h", "headentity", "subject", "s", "source", "src", "from", "entity1", "node1"},
		[]string{"relation", "r", "rel", "relationship", "predicate", "p", "property"},
		[]string{"tail", "t", "tailentity", "object", "o", "target", "dst", "to", "entity2", "node2"},
	),
	required: []string{"head", "relation", "tail"},
	width:    3,
}

// ReadGraph returns a file's facts in order, repeats included. A file named
// *.nt holds N-Triples; any other holds head, relation and tail separated by
// tabs, pipes, semicolons or commas. A further .gz means that it is gzipped.
func ReadGraph(path string) ([]graph.Fact, error) {
	return read(path, "triples", parseGraph)
}

func parseGraph(f file) ([]graph.Fact, error) {
	if f.extension() == ".nt" {
		return parseNTriples(f)
	}
	if line, text := f.opening(); isStatement(text) {
		return nil, f.errorf(line, "this is N-Triples; name the file *.nt, or *.nt.gz if it is gzipped")
	}
	t, err := newTable(f, graphSchema)
	if err != nil {
		return nil, err
	}
	if err := f.checkCount(maxTriples, "triples", t.headerLine); err != nil {
		return nil, err
	}
	columns := t.header
	if columns == nil {
		columns = t.required
		if t.first != nil && mayBeHeader(t.first) {
			return nil, f.errorf(t.firstLine, "this may be a header or a triple; title the columns head, relation and tail")
		}
	}
	head, relation, tail := slices.Index(columns, "head"), slices.Index(columns, "relation"), slices.Index(columns, "tail")
	// Lines may be blank, so their count is trusted only so far.
	facts := make([]graph.Fact, 0, min(1+strings.Count(f.text, "\n"), 1<<22))
	err = t.each(func(_ int, r row) error {
		if err := t.checkWidth(r, columns); err != nil {
			return err
		}
		fact, err := parseFact(r[head], r[relation], r[tail])
		facts = append(facts, fact)
		return err
	})
	if err != nil {
		return nil, err
	}
	return facts, nil
}

// mayBeHeader reports whether a row that is not a known header has titles where
// names should be: for the relation, or in any two places.
func mayBeHeader(r row) bool {
	titled := 0
	for _, field := range r {
		if len(field) > 1 && graphSchema.column(field) != "" {
			titled++
		}
	}
	return titled > 1 || len(r[1]) > len("rel") && graphSchema.column(r[1]) == "relation"
}

func parseFact(head, relation, tail string) (graph.Fact, error) {
	head, headErr := parseName("head", head)
	relation, relationErr := parseName("relation", relation)
	tail, tailErr := parseName("tail", tail)
	return graph.Fact{Head: head, Relation: relation, Tail: tail}, cmp.Or(headErr, relationErr, tailErr)
}

// WriteGraph writes tab-separated facts, for a file named *.tsv. It adds a
// header only if the first fact could be taken for anything else.
func WriteGraph(w io.Writer, facts []graph.Fact) error {
	out := bufio.NewWriter(w)
	for i, fact := range facts {
		r := row{fact.Head, fact.Relation, fact.Tail}
		if err := checkWritable(r...); err != nil {
			return err
		}
		if graphSchema.isHeader(r) {
			return input.Errorf("the triple %q would be read back as a header; change one of its names", fact)
		}
		if i == 0 && (mayBeHeader(r) || isStatement(strings.Join(r, "\t"))) {
			row(graphSchema.required).write(out)
		}
		r.write(out)
	}
	return out.Flush()
}
