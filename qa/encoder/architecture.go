package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/fedpriv/fedpriv/internal/input"
)

// An architecture is all that sets one model apart from another, but for the
// values of its weights.
type architecture struct {
	width, inner, heads, depth int
	vocabulary, positions      int
	// segments counts the kinds of sentence, each with an embedding of its own.
	segments int
	// firstPosition is 0, except that RoBERTa counts from after its padding
	// token's id.
	firstPosition int
	epsilon       float32
	names         layerNames
}

// layerNames says what a checkpoint calls a layer and its parts.
type layerNames struct {
	layer                                 string
	query, key, value, mix, attentionNorm string
	expand, contract, outputNorm          string
}

var (
	bertNames = layerNames{
		layer: "encoder.layer",
		query: "attention.self.query", key: "attention.self.key", value: "attention.self.value",
		mix: "attention.output.dense", attentionNorm: "attention.output.LayerNorm",
		expand: "intermediate.dense", contract: "output.dense", outputNorm: "output.LayerNorm",
	}
	distilBERTNames = layerNames{
		layer: "transformer.layer",
		query: "attention.q_lin", key: "attention.k_lin", value: "attention.v_lin",
		mix: "attention.out_lin", attentionNorm: "sa_layer_norm",
		expand: "ffn.lin1", contract: "ffn.lin2", outputNorm: "output_layer_norm",
	}
)

func readArchitecture(path string) (architecture, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return architecture{}, input.Errorf("%w", err)
	}
	a, err := parseArchitecture(content)
	if err != nil {
		return a, input.Errorf("cannot use %s: %w; choose a plain DistilBERT, BERT or RoBERTa model", path, err)
	}
	return a, nil
}

func parseArchitecture(content []byte) (architecture, error) {
	// What a file leaves out has the default that transformers gives it.
	c := struct {
		Family       string `json:"model_type"`
		Vocabulary   int    `json:"vocab_size"`
		Positions    int    `json:"max_position_embeddings"`
		PositionType string `json:"position_embedding_type"`
		Decoder      bool   `json:"is_decoder"`

		Width      int     `json:"hidden_size"`
		Inner      int     `json:"intermediate_size"`
		Heads      int     `json:"num_attention_heads"`
		Depth      int     `json:"num_hidden_layers"`
		Activation string  `json:"hidden_act"`
		Segments   int     `json:"type_vocab_size"`
		Epsilon    float32 `json:"layer_norm_eps"`
		Padding    uint16  `json:"pad_token_id"`

		DistilWidth      int    `json:"dim"`
		DistilInner      int    `json:"hidden_dim"`
		DistilHeads      int    `json:"n_heads"`
		DistilDepth      int    `json:"n_layers"`
		DistilActivation string `json:"activation"`
	}{PositionType: "absolute", Activation: "gelu", Segments: 2, Epsilon: 1e-12, Padding: 1, DistilActivation: "gelu"}
	// Another family's file need not fit these fields, and is better told by name.
	unfit := json.Unmarshal(content, &c)

	a := architecture{
		width: c.Width, inner: c.Inner, heads: c.Heads, depth: c.Depth,
		vocabulary: c.Vocabulary, positions: c.Positions, segments: c.Segments,
		epsilon: c.Epsilon, names: bertNames,
	}
	switch c.Family {
	case "bert":
	case "roberta":
		a.firstPosition = int(c.Padding) + 1
	case "distilbert":
		a.width, a.inner, a.heads, a.depth = c.DistilWidth, c.DistilInner, c.DistilHeads, c.DistilDepth
		a.segments, a.epsilon, a.names, c.Activation = 0, 1e-12, distilBERTNames, c.DistilActivation
	default:
		if c.Family != "" || unfit == nil {
			return a, fmt.Errorf("the model_type %q is not supported", c.Family)
		}
	}
	switch {
	case unfit != nil:
		return a, fmt.Errorf("it is damaged (%w)", unfit)
	case c.Activation != "gelu":
		return a, fmt.Errorf("the activation %q is not supported", c.Activation)
	case c.PositionType != "absolute":
		return a, fmt.Errorf("the position_embedding_type %q is not supported", c.PositionType)
	case c.Decoder:
		return a, errors.New("is_decoder is not supported")
	case min(a.width, a.inner, a.heads, a.depth, a.vocabulary, a.positions) < 1 || a.segments < 0 || a.epsilon < 0:
		return a, errors.New("one of the model's sizes is missing or not positive")
	case a.width%a.heads != 0:
		return a, fmt.Errorf("%d heads do not divide a width of %d", a.heads, a.width)
	}
	return a, nil
}
