package matrix_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/matrix"
)

func saved(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func encoded(order binary.ByteOrder, parts ...any) (content []byte) {
	for _, part := range parts {
		content, _ = binary.Append(content, order, part)
	}
	return content
}

func safetensorsFile(header string, data ...any) []byte {
	return encoded(binary.LittleEndian, append([]any{uint64(len(header)), []byte(header)}, data...)...)
}

func npyFile(descr, fortran, shape string, data []byte) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", descr, fortran, shape)
	return encoded(binary.LittleEndian, []byte("\x93NUMPY\x01\x00"), uint16(len(header)), []byte(header), data)
}

func TestWrittenMatricesReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.safetensors")
	matrices := rapid.Custom(func(t *rapid.T) matrix.Matrix {
		rows, cols := rapid.IntRange(0, 4).Draw(t, "rows"), rapid.IntRange(0, 4).Draw(t, "cols")
		return matrix.Matrix{Rows: rows, Cols: cols, Data: rapid.SliceOfN(rapid.Float32(), rows*cols, rows*cols).Draw(t, "data")}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), matrices).Draw(t, "matrices")
		var once, twice bytes.Buffer
		require.NoError(t, matrix.Write(&once, want))
		require.NoError(t, matrix.Write(&twice, want))
		require.Equal(t, once.Bytes(), twice.Bytes())

		require.NoError(t, os.WriteFile(path, once.Bytes(), 0o600))
		got, err := matrix.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestReadFileConvertsFloatsAndLeavesOutTheRest(t *testing.T) {
	got, err := matrix.ReadFile(saved(t, "m.safetensors", safetensorsFile(`{
		"half":   {"dtype": "F16",  "shape": [2, 3],    "data_offsets": [0, 12]},
		"brain":  {"dtype": "BF16", "shape": [2],       "data_offsets": [12, 16]},
		"double": {"dtype": "F64",  "shape": [1, 1],    "data_offsets": [16, 24]},
		"ids":    {"dtype": "I64",  "shape": [1, 1],    "data_offsets": [24, 32]},
		"cube":   {"dtype": "F32",  "shape": [1, 1, 1], "data_offsets": [32, 36]}}`,
		[]uint16{0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0}, []uint16{0x3f80, 0xc020}, 0.1, int64(7), float32(1))))
	require.NoError(t, err)
	assert.Equal(t, map[string]matrix.Matrix{
		"half":   {Rows: 2, Cols: 3, Data: []float32{1, -2.5, 0x1p-24, 65504, float32(math.Inf(-1)), 0}},
		"brain":  {Rows: 1, Cols: 2, Data: []float32{1, -2.5}},
		"double": {Rows: 1, Cols: 1, Data: []float32{0.1}},
	}, got)
}

func TestReadFileReadsNumPy(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	want := matrix.Matrix{Rows: 2, Cols: 3, Data: []float32{1, 2, 3, 4, 5, 6}}
	header := "{'shape': (2,3), 'descr': '<f4', 'fortran_order': False}\n"
	for name, content := range map[string][]byte{
		"float32":    npyFile("'<f4'", "False", "(2, 3)", encoded(little, want.Data)),
		"big-endian": npyFile("'>f4'", "False", "(2, 3)", encoded(big, want.Data)),
		"Fortran":    npyFile("'<f8'", "True", "(2, 3)", encoded(little, []float64{1, 4, 2, 5, 3, 6})),
		"version 2":  encoded(little, []byte("\x93NUMPY\x02\x00"), uint32(len(header)), []byte(header), want.Data),
	} {
		got, err := matrix.ReadFile(saved(t, "m.npy", content))
		require.NoError(t, err, name)
		assert.Equal(t, map[string]matrix.Matrix{"": want}, got, name)
	}

	got, err := matrix.ReadFile(saved(t, "ids.npy", npyFile("'<i8'", "False", "(1,)", make([]byte, 8))))
	require.NoError(t, err)
	assert.Empty(t, got)
}

func TestStoredReadsSomeRows(t *testing.T) {
	const rows, cols = 300, 200 // More than is converted at a time.
	numbers, want := make([]float64, rows*cols), matrix.New(rows, cols)
	for i := range numbers {
		numbers[i], want.Data[i] = float64(i), float32(i)
	}
	file, err := matrix.OpenFile(saved(t, "m.npy", npyFile("'<f8'", "False", "(300, 200)", encoded(binary.LittleEndian, numbers))))
	require.NoError(t, err)
	got := matrix.New(rows-10, cols)
	require.NoError(t, file.Tensors[""].Read(got, 7))
	assert.Equal(t, want.Slice(7, rows-3), got)
	require.NoError(t, file.Close())
}

var damaged = map[string][]byte{
	"empty.safetensors":   nil,
	"text.safetensors":    []byte("version https://git-lfs.github.com/spec/v1"),
	"short.safetensors":   safetensorsFile(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}`, float32(1)),
	"huge.safetensors":    safetensorsFile(`{"a":{"dtype":"F32","shape":[1000000,1000000],"data_offsets":[0,4]}}`, float32(1)),
	"hollow.safetensors":  safetensorsFile(`{"a":{"dtype":"F32","shape":[0,18446744073709551615],"data_offsets":[0,0]}}`),
	"empty.npy":           nil,
	"text.npy":            []byte("1 2 3\n4 5 6\n"),
	"short.npy":           npyFile("'<f4'", "False", "(2, 3)", make([]byte, 23)),
	"huge.npy":            npyFile("'<f8'", "False", "(2000000000, 2000000000)", nil),
	"negative.npy":        npyFile("'<f4'", "False", "(-1, -1)", make([]byte, 4)),
	"long-header.npy":     []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{}"),
	"unknown-order.npy":   npyFile("'<f4'", "Maybe", "(1,)", make([]byte, 4)),
	"unknown-version.npy": []byte("\x93NUMPY\x09\x00\x02\x00\x00\x00{}"),
	"overlapping.safetensors": safetensorsFile(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]},
		"b":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`, float32(1)),
}

func TestReadFileNamesADamagedFile(t *testing.T) {
	paths := []string{t.TempDir(), filepath.Join(t.TempDir(), "missing.npy")}
	for name, content := range damaged {
		paths = append(paths, saved(t, name, content))
	}
	for _, path := range paths {
		_, err := matrix.ReadFile(path)
		require.ErrorContains(t, err, path)
		assert.True(t, input.Is(err), path)
	}
}

func FuzzReadFile(f *testing.F) {
	for name, content := range damaged {
		f.Add(filepath.Ext(name) == ".npy", content)
	}
	f.Add(true, npyFile("'<f2'", "True", "(2, 2)", make([]byte, 8)))
	f.Add(false, safetensorsFile(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`, float32(1)))
	f.Fuzz(func(t *testing.T, npy bool, content []byte) {
		name := "m.safetensors"
		if npy {
			name = "m.npy"
		}
		matrices, err := matrix.ReadFile(saved(t, name, content))
		require.True(t, err == nil || input.Is(err))
		for _, m := range matrices {
			require.LessOrEqual(t, 2*len(m.Data), len(content))
		}
	})
}
