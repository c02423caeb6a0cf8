package encoder

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/internal/parallel"
	"github.com/fedpriv/fedpriv/matrix"
)

var precisions = map[string]kernel.Precision{"fp32": kernel.Float32, "bf16": kernel.BFloat16}

// weights are a transformer's parameters.
type weights struct {
	path string
	// words stays on disk: it is the largest matrix, and a text needs few of
	// its rows. The file closes when the weights are collected.
	words matrix.Stored
	// places has a row for each position, with the first segment's added in.
	places    matrix.Matrix
	inputNorm layerNorm
	layers    []layer
}

type layer struct {
	// Keys and values come from one product. Queries have their own, since the
	// last layer may need only the first token's.
	query, keyValue, mix      linear
	expand, contract          linear
	attentionNorm, outputNorm layerNorm
}

type linear struct {
	weights *kernel.Packed
	bias    []float32
}

type layerNorm struct {
	gain, bias []float32
	epsilon    float32
}

func readWeights(path string, a architecture, precision kernel.Precision) (*weights, error) {
	file, err := matrix.OpenFile(path)
	if err != nil {
		return nil, err
	}
	c := &checkpoint{architecture: a, path: path, tensors: standardNames(file.Tensors), precision: precision}
	w := c.weights()
	if c.err != nil {
		_ = file.Close()
		return nil, c.err
	}
	return w, nil
}

const wordsName = "embeddings.word_embeddings.weight"

// standardNames undoes the two ways in which checkpoints of one family differ:
// a model saved with a task's head has a prefix such as "bert.", and old ones
// call a layer norm's weight and bias gamma and beta.
func standardNames(tensors map[string]matrix.Stored) map[string]matrix.Stored {
	var prefixes []string
	for name := range tensors {
		if prefix, ok := strings.CutSuffix(name, wordsName); ok {
			prefixes = append(prefixes, prefix)
		}
	}
	if len(prefixes) != 1 {
		return tensors
	}
	modern := strings.NewReplacer(".gamma", ".weight", ".beta", ".bias")
	renamed := map[string]matrix.Stored{}
	for name, tensor := range tensors {
		if name, ok := strings.CutPrefix(name, prefixes[0]); ok {
			renamed[modern.Replace(name)] = tensor
		}
	}
	return renamed
}

// A checkpoint reads parameters by name. It keeps the first error, and what it
// returns is then of no use.
type checkpoint struct {
	architecture
	path      string
	tensors   map[string]matrix.Stored
	precision kernel.Precision
	err       error
}

func (c *checkpoint) weights() *weights {
	w := &weights{path: c.path, words: c.find(wordsName, c.vocabulary, c.width), inputNorm: c.layerNorm("embeddings.LayerNorm")}
	c.read(&w.places, c.positions, c.width, "embeddings.position_embeddings.weight")
	var segments matrix.Matrix
	if c.segments > 0 {
		c.read(&segments, c.segments, c.width, "embeddings.token_type_embeddings.weight")
	}
	// If the last layer is there, the depth is a sane number to allocate by.
	c.find(c.layerName(c.depth-1, c.names.query)+".bias", 1, c.width)
	if c.err != nil {
		return nil
	}
	if c.segments > 0 {
		for i := range w.places.Rows {
			kernel.Axpy(1, segments.Row(0), w.places.Row(i))
		}
	}

	w.layers = make([]layer, c.depth)
	errs := make([]error, c.depth)
	buffers := sync.Pool{New: func() any { return new(matrix.Matrix) }}
	parallel.For(c.depth, func(i int) {
		own, buffer := *c, buffers.Get().(*matrix.Matrix)
		defer buffers.Put(buffer)
		w.layers[i] = own.layer(i, buffer)
		errs[i] = own.err
	})
	c.err = cmp.Or(errs...)
	return w
}

func (c *checkpoint) layerName(i int, part string) string {
	return fmt.Sprintf("%s.%d.%s", c.names.layer, i, part)
}

// layer reads layer i. Each matrix passes through buffer on its way to being
// packed, so that no unpacked copy is kept.
func (c *checkpoint) layer(i int, buffer *matrix.Matrix) layer {
	stacked := func(outputs, inputs int, parts ...string) linear {
		var weightNames, biasNames []string
		for _, part := range parts {
			weightNames = append(weightNames, c.layerName(i, part)+".weight")
			biasNames = append(biasNames, c.layerName(i, part)+".bias")
		}
		var bias matrix.Matrix
		c.read(buffer, outputs, inputs, weightNames...)
		c.read(&bias, 1, outputs, biasNames...)
		if c.err != nil {
			return linear{}
		}
		return linear{kernel.Pack(*buffer, c.precision), bias.Data}
	}
	return layer{
		expand:        stacked(c.inner, c.width, c.names.expand), // The largest first, so that buffer grows once.
		contract:      stacked(c.width, c.inner, c.names.contract),
		query:         stacked(c.width, c.width, c.names.query),
		keyValue:      stacked(c.width, c.width, c.names.key, c.names.value),
		mix:           stacked(c.width, c.width, c.names.mix),
		attentionNorm: c.layerNorm(c.layerName(i, c.names.attentionNorm)),
		outputNorm:    c.layerNorm(c.layerName(i, c.names.outputNorm)),
	}
}

func (c *checkpoint) layerNorm(name string) layerNorm {
	var gain, bias matrix.Matrix
	c.read(&gain, 1, c.width, name+".weight")
	c.read(&bias, 1, c.width, name+".bias")
	return layerNorm{gain.Data, bias.Data, c.epsilon}
}

// read sets dst to the named rows × cols tensors, one below the other.
func (c *checkpoint) read(dst *matrix.Matrix, rows, cols int, names ...string) {
	for i, name := range names {
		tensor := c.find(name, rows, cols)
		if c.err != nil {
			return
		}
		if i == 0 {
			dst.Resize(len(names)*rows, cols)
		}
		c.err = tensor.Read(dst.Slice(i*rows, (i+1)*rows), 0)
	}
}

func (c *checkpoint) find(name string, rows, cols int) matrix.Stored {
	tensor := c.tensors[name]
	if c.err == nil && (tensor.Rows != rows || tensor.Cols != cols) {
		c.err = input.Errorf("%s has no %s of %d × %d floating-point numbers, which %s calls for; use the files of one model, not quantised",
			c.path, name, rows, cols, configFile)
	}
	return tensor
}
