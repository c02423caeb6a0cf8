package fed

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/fedpriv/fedpriv/fed/wire"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/store"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// A View is what one party received, sent and knew, in a folder, as far as its
// Retention says. The server trains on its View and attacks read it, so an audit measures the
// real protocol.
type View struct {
	Format    int       `json:"format"`
	Party     string    `json:"party"`
	Retention string    `json:"retention"`
	Traffic   []Traffic `json:"traffic"`
	// Simulation says that a silo drew its noise from a seed.
	Simulation bool `json:"simulation"`
	// CKKSDistance bounds the statistical distance, over the run, between what
	// the server decrypted and values that depend on the union alone.
	CKKSDistance float64 `json:"ckks_distance,omitempty"`
	// Secure is nil unless the fusion was secure. See [View.Rounds].
	Secure *Tally `json:"secure,omitempty"`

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
	viewFile   = "view.json"
	viewFormat = 1
	retention  = "Every message is counted. Names, plain edges and first uploads are kept as received, and of the rows sent back, the last, " +
		"beside which a silo keeps its rows as it sent them. " +
		"Of a union or a mean, the result is kept and the masked or encrypted terms are not. " +
		"Uploads that echo the server's own rows are not kept. " +
		"Of secure fusion, a round's queries, pushes and sums are kept, with a silo's rows before and after tuning, and not the step sizes or its own terms: " +
		"every round until 256 MiB are held (32 in a silo), then rounds with a new topic until 512 MiB (256 in a silo). " +
		"Questions asked after the run are not recorded."
)

// An Upload is the part of the server's View that is one silo's rows, as received.
type Upload struct {
	Silo  string
	Model string // the embedding model's name
	Rows  matrix.Matrix
}

func newView(party string) *View {
	return &View{Format: viewFormat, Party: party, Retention: retention}
}

// OpenView opens the folder of a party that finished its run.
func OpenView(dir string) (*View, error) {
	v := &View{dir: dir}
	if err := store.Verify(dir); err != nil {
		return nil, err
	}
	if err := store.ReadJSON(v.path(viewFile), viewFormat, v); err != nil {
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
	v.Simulation = v.Simulation || m.GetRequest().GetSeeded()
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
	if err := cmp.Or(store.WriteYAML(v.path("plan.yaml"), v.Plan), store.WriteJSON(v.path(viewFile), v)); err != nil {
		return err
	}
	return store.Seal(v.dir)
}

// rowsKey names the one tensor in a file of rows.
const rowsKey = "rows"

func (v *View) keepUpload(silo string, rows matrix.Matrix) error {
	return store.WriteTensors(v.rowsPath(silo), store.Tensors{rowsKey: rows})
}

func (v *View) rowsPath(silo string) string { return v.path(silo + ".safetensors") }

// sumName stands in place of a silo's for the one matrix that mean fusion leaves.
const sumName = "sum"

// Upload returns a silo's rows from the server's View. Under mean fusion all
// that the server has of them is their sum with the other silos'.
func (v *View) Upload(silo string) (Upload, error) {
	path := v.rowsPath(silo)
	switch v.Plan.Fusion {
	case "mean":
		path = v.rowsPath(sumName)
	case "secure":
		return Upload{}, input.Errorf("under fusion secure the server was given no rows")
	}
	tensors, err := matrix.ReadFile(path)
	if err == nil && tensors[rowsKey].Rows != v.Entities.Len() {
		err = input.Errorf("%s does not hold a row for each of the %d entities", path, v.Entities.Len())
	}
	return Upload{silo, v.Plan.KGE.Model, tensors[rowsKey]}, err
}
