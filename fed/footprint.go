package fed

import (
	"fmt"

	"github.com/fedpriv/fedpriv/internal/memory"
)

// This file estimates what a run holds in memory at its peak. It errs low, so
// that no run which would fit is refused. docs/speed.md has measured peaks.

const (
	bytesAnEntity = 100 // a name in one party's vocabulary
	bytesATriple  = 150 // by name, by id with its inverse, and in the neighbour lists
)

// MatrixBytes returns the size of one silo's rows.
func (p Plan) MatrixBytes(entities int) int64 { return 4 * int64(entities) * int64(p.KGE.Width()) }

func (p Plan) siloBytes(entities int) int64 {
	const optimiser = 64
	return p.MatrixBytes(entities) + int64(entities)*(bytesAnEntity+optimiser)
}

func (p Plan) serverBytes(entities int) int64 {
	matrices := map[string]int{"concat": len(p.Silos), "mean": 1, "secure": 0}[p.Fusion]
	if p.QA.TunesRows() && matrices > 0 {
		matrices++ // to find which rows changed
	}
	return int64(matrices)*p.MatrixBytes(entities) + int64(entities)*bytesAnEntity
}

// CheckSimulation refuses a run whose server and silos cannot all fit in this process.
func (p Plan) CheckSimulation(entities, triples int) error {
	silos, server := int64(len(p.Silos))*p.siloBytes(entities), p.serverBytes(entities)
	need := silos + server
	if p.Fusion == "concat" && !p.ReturnsRows() { // the silos drop their rows before the server loads them
		need = max(silos, server)
	}
	return p.checkMemory("this run", entities, need+int64(triples)*bytesATriple)
}

func (p Plan) checkMemory(party string, entities int, need int64) error {
	job := fmt.Sprintf("%s, with %d entities in rows of %d reals,", party, entities, p.KGE.Width())
	return memory.Check(job, need, "lower --dim, or use a larger machine")
}
