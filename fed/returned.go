package fed

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/matrix"
)

// A silo's View stores its rows as they left and as they came back under these names.
const sentName, returnedName = "sent", "returned"

// Returned is the part of a silo's View that is the rows which came back.
type Returned struct {
	// Entities are those whose rows came back, in order. Each has a row in both matrices.
	Entities   []int32
	Sent, Back matrix.Matrix
}

// ReturnsRows reports whether the server sends rows back to the silos.
func (p Plan) ReturnsRows() bool {
	return p.Fusion != "secure" && (p.Exchange == "dense" || p.QA.TunesRows())
}

// Returned returns the rows that came back to a silo, as they last did. There
// may be none.
func (v *View) Returned() (Returned, error) {
	names, err := store.ReadLines(v.path(returnedName + ".txt"))
	if _, errStat := os.Stat(v.path(returnedName + ".txt")); errors.Is(errStat, fs.ErrNotExist) {
		return Returned{}, nil
	}
	back, errBack := matrix.ReadFile(v.rowsPath(returnedName))
	sent, errSent := matrix.ReadFile(v.rowsPath(sentName))
	if err := cmp.Or(err, errBack, errSent); err != nil {
		return Returned{}, err
	}
	r := Returned{Back: back[rowsKey]}
	for _, name := range names {
		if id, known := v.Entities.ID(name); known {
			r.Entities = append(r.Entities, id)
		}
	}
	if whole := sent[rowsKey]; whole.Rows != v.Entities.Len() || whole.Cols != r.Back.Cols || r.Back.Rows != len(r.Entities) {
		return Returned{}, input.Errorf("%s: the rows that came back do not fit those that were sent; train again", v.dir)
	}
	r.Sent = sent[rowsKey].Gather(r.Entities)
	return r, nil
}
