package fed

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
	"github.com/fedpriv/fedpriv/qa"
)

// A View is everything that one party received, sent and knew, in a folder.
// The server trains on its View and attacks read it, so an audit measures the
// real protocol.
type View struct {
	Format    int       `json:"format"`
	Party     string    `json:"party"`
	Retention string    `json:"retention"`
	Traffic   []Traffic `json:"traffic"`

	Plan     Plan              `json:"-"`
	Entities *graph.Vocabulary `json:"-"`

	dir   string
	mutex sync.Mutex
}

// Traffic totals the messages of one kind that went one way.
type Traffic struct {
	Peer      string `json:"peer"`
	Direction string `json:"direction"` // "sent" or "received"
	Kind      string `json:"kind"`
	Messages  int    `json:"messages"`
	Bytes     int64  `json:"bytes"`
}

const (
	viewFormat = 1
	retention  = "Every message is counted. Names, edges and each silo's first upload are kept as received. " +
		"Later uploads only echo what the server sent and are not kept. Of the rows sent back, the last are kept."
)

// An Upload is the part of the server's View that is one silo's rows, as received.
type Upload struct {
	Silo  string
	Model string // the embedding model's name
	Rows  matrix.Matrix
}

func newView(party, dir string) *View {
	return &View{Format: viewFormat, Party: party, Retention: retention, dir: dir}
}

// OpenView opens the folder of a party that finished its run.
func OpenView(dir string) (*View, error) {
	v := &View{dir: dir}
	if err := store.Verify(dir); err != nil {
		return nil, err
	}
	if err := store.ReadJSON(v.path("view.json"), viewFormat, v); err != nil {
		return nil, err
	}
	if err := store.ReadYAML(v.path("plan.yaml"), &v.Plan); err != nil {
		return nil, err
	}
	names, err := store.ReadLines(v.path("entities.txt"))
	v.Entities = graph.NewVocabulary(names)
	return v, cmp.Or(err, v.Plan.Validate())
}

func (v *View) path(parts ...string) string { return filepath.Join(v.dir, filepath.Join(parts...)) }

func (v *View) record(peer, direction string, m *wire.Message) {
	entry := Traffic{Peer: peer, Direction: direction, Kind: kindOf(m)}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	i, found := slices.BinarySearchFunc(v.Traffic, entry, func(a, b Traffic) int {
		return cmp.Or(cmp.Compare(a.Peer, b.Peer), cmp.Compare(a.Direction, b.Direction), cmp.Compare(a.Kind, b.Kind))
	})
	if !found {
		v.Traffic = slices.Insert(v.Traffic, i, entry)
	}
	v.Traffic[i].Messages++
	v.Traffic[i].Bytes += int64(proto.Size(m))
}

// Bytes returns the size of all messages so far, without the transport's framing.
func (v *View) Bytes() (received, sent int64) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, t := range v.Traffic {
		if t.Direction == "sent" {
			sent += t.Bytes
		} else {
			received += t.Bytes
		}
	}
	return received, sent
}

func (v *View) keepVocabulary(entities *graph.Vocabulary) error {
	v.Entities = entities
	return store.WriteLines(v.path("entities.txt"), entities.Names())
}

func (v *View) finish() error {
	if err := cmp.Or(store.WriteYAML(v.path("plan.yaml"), v.Plan), store.WriteJSON(v.path("view.json"), v)); err != nil {
		return err
	}
	return store.Seal(v.dir)
}

// rowsKey names the one tensor in a file of rows.
const rowsKey = "rows"

func (v *View) keepUpload(silo string, rows matrix.Matrix) error {
	return store.WriteTensors(v.path(silo+".safetensors"), store.Tensors{rowsKey: rows})
}

// Upload returns a silo's rows from the server's View.
func (v *View) Upload(silo string) (Upload, error) {
	path := v.path(silo + ".safetensors")
	tensors, err := matrix.ReadFile(path)
	if err == nil && tensors[rowsKey].Rows != v.Entities.Len() {
		err = input.Errorf("%s does not hold a row for each of the %d entities", path, v.Entities.Len())
	}
	return Upload{silo, v.Plan.KGE.Model, tensors[rowsKey]}, err
}

func (v *View) keepEdges(name string, edges []graph.Edge) error {
	lines := make([]string, len(edges))
	for i, e := range edges {
		a, b := e.Ends()
		lines[i] = strconv.Itoa(int(a)) + "\t" + strconv.Itoa(int(b))
	}
	return store.WriteLines(v.path(name), lines)
}

const unionFile = "neighbours.tsv"

// Edges returns the united neighbour pairs from the server's View; none if the plan asked for none.
func (v *View) Edges() ([]graph.Edge, error) {
	if !v.Plan.QA.NeedsNeighbours() {
		return nil, nil
	}
	lines, err := store.ReadLines(v.path(unionFile))
	edges := make([]graph.Edge, len(lines))
	for i, line := range lines {
		left, right, _ := strings.Cut(line, "\t")
		a, errA := strconv.ParseInt(left, 10, 32)
		b, errB := strconv.ParseInt(right, 10, 32)
		edges[i], err = graph.NewEdge(int32(a), int32(b)), cmp.Or(err, errA, errB)
	}
	if err := cmp.Or(err, checkEdges(edges, v.Entities.Len())); err != nil {
		return nil, input.Errorf("%s: %w", v.path(unionFile), err)
	}
	return edges, nil
}

// keepSome stores some entities' rows, with their names beside them.
func (v *View) keepSome(base string, ids []int32, rows matrix.Matrix) error {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = v.Entities.Names()[id]
	}
	return cmp.Or(store.WriteLines(v.path(base+".txt"), names), store.WriteTensors(v.path(base+".safetensors"), store.Tensors{rowsKey: rows}))
}

// fusedRows returns the unit rows that a ranker starts from: a matrix for each
// silo, or under mean fusion one for all.
func (v *View) fusedRows() ([]matrix.Matrix, error) {
	var fused []matrix.Matrix
	for _, silo := range v.Plan.Silos {
		upload, err := v.Upload(silo)
		if err != nil {
			return nil, err
		}
		normalize(upload.Rows)
		switch {
		case v.Plan.Fusion == "concat" || fused == nil:
			fused = append(fused, upload.Rows)
		case upload.Rows.Cols != fused[0].Cols:
			return nil, fmt.Errorf("silo %s's rows are not as wide as the others', so they have no mean", silo)
		default:
			kernel.Axpy(1, upload.Rows.Data, fused[0].Data)
		}
	}
	if v.Plan.Fusion == "mean" {
		normalize(fused[0])
	}
	return fused, nil
}

// knowledge returns all that the server's View tells a ranker.
func (v *View) knowledge() (known qa.Knowledge, err error) {
	known.Complex = v.Plan.KGE.Width() > v.Plan.KGE.Dim
	if known.Rows, err = v.fusedRows(); err != nil || !v.Plan.QA.NeedsNeighbours() {
		return known, err
	}
	edges, err := v.Edges()
	known.Neighbours = graph.NewNeighbours(v.Entities.Len(), edges)
	return known, err
}

func normalize(rows matrix.Matrix) {
	parallel.Chunks(rows.Rows, 4096, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			kernel.Normalize(rows.Row(i))
		}
	})
}
