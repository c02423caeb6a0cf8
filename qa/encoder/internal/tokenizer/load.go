package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/input"
)

// Load reads a tokenizer.json. Its padding and truncation are not used.
func Load(path string) (*Tokenizer, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	t, err := parse(content)
	if err != nil {
		return nil, input.Errorf("cannot use %s: %w; choose a model with a tokenizer like BERT's or RoBERTa's", path, err)
	}
	return t, nil
}

// description is the content of a tokenizer.json.
type description struct {
	AddedTokens []addedToken `json:"added_tokens"`
	Normalizer  struct {
		Type string
		normalizer
	}
	PreTokenizer struct {
		Type        string
		PrefixSpace bool  `json:"add_prefix_space"`
		UseRegex    *bool `json:"use_regex"`
	} `json:"pre_tokenizer"`
	Model struct {
		Type         string          // Older files leave it out.
		Vocab        json.RawMessage // Its form depends on the type.
		Merges       []mergePair
		Unknown      string `json:"unk_token"`
		Prefix       string `json:"continuing_subword_prefix"`
		Suffix       string `json:"end_of_word_suffix"`
		MaxLetters   int    `json:"max_input_chars_per_word"`
		IgnoreMerges bool   `json:"ignore_merges"`
		Dropout      float64
	}
	PostProcessor postProcessor `json:"post_processor"`
}

func parse(content []byte) (*Tokenizer, error) {
	var d description
	if err := json.Unmarshal(content, &d); err != nil {
		return nil, fmt.Errorf("it is damaged (%w)", err)
	}
	if d.Model.Type == "" {
		d.Model.Type = "WordPiece"
		if d.Model.Merges != nil {
			d.Model.Type = "BPE"
		}
	}
	if feature := d.unsupported(); feature != "" {
		return nil, fmt.Errorf("%s is not supported", feature)
	}
	var vocabulary map[string]int32
	if err := json.Unmarshal(d.Model.Vocab, &vocabulary); err != nil {
		return nil, fmt.Errorf("its vocabulary is damaged (%w)", err)
	}

	t := &Tokenizer{normalizer: d.Normalizer.normalizer, raw: addedTokens{}, normalized: addedTokens{}}
	var modelErr, frameErr error
	t.model, modelErr = d.model(vocabulary)
	t.first, t.last, frameErr = d.PostProcessor.frame()
	if err := cmp.Or(modelErr, frameErr, t.add(d.AddedTokens, vocabulary)); err != nil {
		return nil, err
	}
	ids := slices.AppendSeq([]int32{t.first, t.last}, maps.Values(vocabulary))
	for _, token := range d.AddedTokens {
		ids = append(ids, token.ID)
	}
	if slices.Min(ids) < 0 {
		return nil, errors.New("a token's id is negative")
	}
	t.Size = int(slices.Max(ids)) + 1
	return t, nil
}

// unsupported names a feature that would change the ids and is not built here.
func (d *description) unsupported() string {
	preTokenizer, known := map[string]string{"WordPiece": "BertPreTokenizer", "BPE": "ByteLevel"}[d.Model.Type]
	switch {
	case !known:
		return fmt.Sprintf("the model %q", d.Model.Type)
	case d.Normalizer.Type != "BertNormalizer" && (d.Normalizer.Type != "" || d.Normalizer.normalizer != normalizer{}):
		return fmt.Sprintf("the normalizer %q", d.Normalizer.Type)
	case d.PreTokenizer.Type != preTokenizer:
		return fmt.Sprintf("%s with the pre_tokenizer %q", d.Model.Type, d.PreTokenizer.Type)
	case d.PreTokenizer.UseRegex != nil && !*d.PreTokenizer.UseRegex:
		return "ByteLevel without use_regex"
	case d.Model.Type == "BPE" && d.Model.Prefix != "":
		return "BPE with a continuing_subword_prefix"
	case d.Model.Suffix != "":
		return "end_of_word_suffix"
	case d.Model.IgnoreMerges:
		return "ignore_merges"
	case d.Model.Dropout != 0:
		return "dropout"
	}
	return ""
}

func (d *description) model(vocabulary map[string]int32) (model, error) {
	if d.Model.Type == "BPE" {
		return newBytePairs(vocabulary, d.Model.Merges, d.PreTokenizer.PrefixSpace)
	}
	unknown, ok := vocabulary[d.Model.Unknown]
	if !ok {
		return nil, fmt.Errorf("its vocabulary lacks the unk_token %q", d.Model.Unknown)
	}
	if d.Model.MaxLetters < 1 {
		return nil, errors.New("it lacks max_input_chars_per_word")
	}
	return wordPiece{vocabulary, unknown, d.Model.Prefix, d.Model.MaxLetters}, nil
}

// add takes in the added tokens, the mask among them.
func (t *Tokenizer) add(tokens []addedToken, vocabulary map[string]int32) error {
	// Hugging Face numbers them anew, whatever ids the file gives.
	next := int32(len(vocabulary))
	for _, token := range tokens {
		id, ok := vocabulary[token.Content]
		if !ok {
			id, next = next, next+1
		}
		if token.Content == "[MASK]" || token.Content == "<mask>" {
			t.Mask = token.Content
		}
		set, content := t.raw, token.Content
		if token.Normalized {
			set, token.Content = t.normalized, t.normalizer.apply(content)
		}
		switch {
		case token.SingleWord:
			return fmt.Errorf("single_word, on the added token %q, is not supported", content)
		case token.Content == "":
			return fmt.Errorf("the added token %q matches no text", content)
		case token.ID != id:
			return fmt.Errorf("the added token %q has the id %d, where the vocabulary implies %d", content, token.ID, id)
		}
		set[token.Content[0]] = append(set[token.Content[0]], token)
	}
	if t.Mask == "" {
		return errors.New("neither [MASK] nor <mask> is among its added tokens")
	}
	return nil
}

// A mergePair is written as ["a", "b"], or in older files as "a b".
type mergePair [2]string

func (p *mergePair) UnmarshalJSON(content []byte) error {
	if content[0] == '[' {
		return json.Unmarshal(content, (*[2]string)(p))
	}
	var both string
	err := json.Unmarshal(content, &both)
	p[0], p[1], _ = strings.Cut(both, " ")
	return err
}
