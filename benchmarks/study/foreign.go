package study

import (
	"github.com/fedpriv/fedpriv/attacks/score"
	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/kge"
	"github.com/fedpriv/fedpriv/kge/graph"
	"github.com/fedpriv/fedpriv/matrix"
)

// Foreign describes embeddings that another program trained.
type Foreign struct {
	Entities string // the file that names the rows; unless set, the matrix's twin that ends in .txt
	Graph    string // the file of the triples that they were trained on
	Model    string
	// Layout says how a row of reals holds complex numbers: "interleaved", or in "halves", real parts first.
	Layout string
}

// foreignSilo is what results call the owner of foreign embeddings.
const foreignSilo = "model"

// Open reads the rows in a safetensors or .npy file.
func (f Foreign) Open(path string) (*Subject, error) {
	if err := input.OneOf("kge", f.Model, kge.Models()...); err != nil {
		return nil, err
	}
	imported, err := readImported(path, f.Entities)
	if err != nil {
		return nil, err
	}
	if err := splitComplex(imported.Rows, f.Model, f.Layout); err != nil {
		return nil, err
	}
	facts, err := dataset.ReadGraph(f.Graph)
	if err != nil {
		return nil, err
	}
	truth, err := graph.New(graph.NewVocabulary(imported.Names), facts)
	if err != nil {
		return nil, input.Errorf("%s: %w", f.Graph, err)
	}
	upload := fed.Upload{Silo: foreignSilo, Model: f.Model, Rows: matrix.New(imported.Rows.Rows, imported.Rows.Cols)}
	for i, name := range imported.Names {
		id, _ := truth.Entities.ID(name)
		copy(upload.Rows.Row(int(id)), imported.Rows.Row(i))
	}
	plan := fed.Plan{Silos: []string{foreignSilo}, KGE: kge.Config{Model: f.Model, Dim: upload.Rows.Cols / kge.ModelNamed(f.Model).Width(1)}}
	return &Subject{
		Name: path, Plan: plan, Silos: []score.Silo{{Name: foreignSilo, Truth: truth}},
		Fronts:  []score.Front{{Target: score.TargetEmbeddings, Adversary: score.Server, Silo: foreignSilo}},
		Caveats: []string{importCaveat(f.Model)},
		upload:  func(string) (fed.Upload, error) { return upload, nil },
	}, nil
}
