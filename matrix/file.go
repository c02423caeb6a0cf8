package matrix

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/blevesearch/mmap-go"
	"github.com/nlpodyssey/safetensors"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Write writes matrices in the safetensors format, as F32 tensors of rank two.
// The same matrices always give the same bytes.
func Write(w io.Writer, tensors map[string]Matrix) error {
	views := make(map[string]safetensors.TensorView, len(tensors))
	for name, m := range tensors {
		shape := []uint64{uint64(m.Rows), uint64(m.Cols)}
		view, err := safetensors.NewTensorView(safetensors.F32, shape, littleEndian(m.Data))
		if err != nil {
			return fmt.Errorf("writing the matrix %q: %w", name, err)
		}
		views[name] = view
	}
	return safetensors.SerializeToWriter(views, nil, w)
}

// Begin starts a safetensors file of one matrix. The caller gives add all its values, in order.
func Begin(w io.Writer, name string, rows, cols int) (add func(values []float32) error, err error) {
	return func(values []float32) error {
		_, err := w.Write(littleEndian(values))
		return err
	}, safetensors.SerializeToWriter(map[string]promised{name: {uint64(rows), uint64(cols)}}, nil, w)
}

// A promised tensor has a place in the header, and no data yet.
type promised struct{ rows, cols uint64 }

func (promised) DType() safetensors.DType { return safetensors.F32 }
func (p promised) Shape() []uint64        { return []uint64{p.rows, p.cols} }
func (promised) Data() []byte             { return nil }
func (p promised) DataLen() uint64        { return p.rows * p.cols * safetensors.F32.Size() }

// ReadFile reads the matrices of a safetensors file or, if the path ends in
// .npy, a NumPy array under the key "". Floating-point numbers of 16, 32 and
// 64 bits all become float32, and a tensor of rank one becomes one row.
// Tensors of other types and ranks are left out.
func ReadFile(path string) (map[string]Matrix, error) {
	file, err := OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	matrices := make(map[string]Matrix, len(file.Tensors))
	for name, tensor := range file.Tensors {
		matrices[name] = New(tensor.Rows, tensor.Cols)
		if err := tensor.Read(matrices[name], 0); err != nil {
			return nil, err
		}
	}
	return matrices, nil
}

// A File is an open file of matrices, for a reader that wants only some of
// them, or only some of their rows, in memory.
type File struct {
	io.Closer
	// Tensors has the matrices that [ReadFile] would return.
	Tensors map[string]Stored
}

// OpenFile reads and checks the header of a file that [ReadFile] can read.
func OpenFile(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	format, index := "safetensors", indexSafetensors
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		format, index = "NumPy", indexNPY
	}
	tensors, err := readHeader(file, index)
	if err != nil {
		_ = file.Close()
		return nil, input.Errorf("%s is damaged or is not a %s file (%w); write or fetch it again", path, format, err)
	}
	return &File{file, tensors}, nil
}

// readHeader maps the file, so that index sees all of it, and can hold the
// header to the file's true size, while only the header's pages are read.
func readHeader(file *os.File, index func(*os.File, []byte) (map[string]Stored, error)) (map[string]Stored, error) {
	content, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("it is empty or not a plain file: %w", err)
	}
	defer content.Unmap() //nolint:errcheck // It was only read.
	tensors, err := index(file, content)
	for name, tensor := range tensors {
		// The file's size does not bound one side of a matrix whose other is zero.
		if min(tensor.Rows, tensor.Cols) < 0 || max(tensor.Rows, tensor.Cols) > math.MaxInt32 {
			return nil, fmt.Errorf("the shape of %q is too large", name)
		}
	}
	return tensors, err
}

func indexSafetensors(file *os.File, content []byte) (map[string]Stored, error) {
	headerSize, header, err := safetensors.ReadMetadata(content)
	if err != nil {
		return nil, err
	}
	tensors := map[string]Stored{}
	for name, info := range header.Tensors() {
		if info.DataOffsets[1] > uint64(len(content)) {
			return nil, fmt.Errorf("%q ends past the end of the file", name)
		}
		rows, cols, isMatrix := sides(info.Shape)
		if _, isFloat := decoders[info.DType]; isFloat && isMatrix {
			tensors[name] = Stored{
				Rows: rows, Cols: cols,
				file: file, offset: int64(8 + headerSize + info.DataOffsets[0]),
				dtype: info.DType, order: binary.LittleEndian,
			}
		}
	}
	return tensors, nil
}

// sides reads a tensor's shape as a matrix's.
func sides(shape []uint64) (rows, cols int, ok bool) {
	switch len(shape) {
	case 1:
		return 1, int(shape[0]), true
	case 2:
		return int(shape[0]), int(shape[1]), true
	}
	return 0, 0, false
}
