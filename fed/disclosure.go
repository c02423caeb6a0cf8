package fed

import "fmt"

// Privacy says what a run guarantees, and what it gave the server.
type Privacy struct {
	// Epsilon and Delta are nil where nothing is guaranteed.
	Epsilon *float64 `json:"epsilon"`
	Delta   *float64 `json:"delta"`
	// Given lists, in words, everything that the server received from the silos.
	Given []string `json:"server_was_given"`
}

// Privacy returns what a run under the plan discloses.
func (p Plan) Privacy() Privacy {
	var given []string
	if !p.Declared {
		given = append(given, "the names of each silo's entities")
	}
	if p.QA.NeedsNeighbours() {
		given = append(given, "each silo's exact neighbour lists: every edge and who holds it, without its relation")
	}
	for _, silo := range p.Silos {
		if sigma := p.UploadSigma(silo); sigma > 0 {
			given = append(given, fmt.Sprintf("the rows of %s, perturbed at σ = %v", silo, sigma))
		} else {
			given = append(given, fmt.Sprintf("the rows of %s, with no noise", silo))
		}
	}
	return Privacy{Given: given}
}
