package encoder

import (
	"context"
	"os"
	"path/filepath"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa/encoder/internal/hub"
	"github.com/fedpriv/fedpriv/qa/encoder/internal/tokenizer"
)

var shortNames = map[string]string{
	"distilbert": "distilbert/distilbert-base-uncased",
	"bert":       "google-bert/bert-base-uncased",
	"roberta":    "FacebookAI/roberta-base",
}

const configFile, tokenizerFile, weightsFile = "config.json", "tokenizer.json", "model.safetensors"

// modelFiles starts with the smallest.
var modelFiles = []string{configFile, tokenizerFile, weightsFile}

// locate returns the folder of a model, after downloading it if need be.
func locate(ctx context.Context, name string, progress func(file string, done, total int64)) (string, error) {
	if full, ok := shortNames[name]; ok {
		name = full
	} else if info, err := os.Stat(name); err == nil && info.IsDir() {
		return name, nil
	} else if err == nil || !hub.IsName(name) {
		return "", input.Errorf("--encoder is %q; choose distilbert, bert, roberta, ngram, a model's folder or its Hugging Face name", name)
	}
	// A model of another family is refused before its weights are fetched.
	folder, err := hub.Fetch(ctx, name, []string{configFile}, progress)
	if err != nil {
		return "", err
	}
	if _, err := readArchitecture(filepath.Join(folder, configFile)); err != nil {
		return "", err
	}
	return hub.Fetch(ctx, name, modelFiles, progress)
}

// load reads the model in a folder.
func load(folder string, options Options) (*transformer, error) {
	for _, file := range modelFiles {
		if _, err := os.Stat(filepath.Join(folder, file)); err != nil {
			return nil, input.Errorf("%w; a model's folder needs %s, %s and %s, which save_pretrained in transformers writes",
				err, configFile, tokenizerFile, weightsFile)
		}
	}
	shape, err := readArchitecture(filepath.Join(folder, configFile))
	if err != nil {
		return nil, err
	}
	if err := input.Range(tokenLimit, options.MaxTokens, leastTokens, shape.positions-shape.firstPosition); err != nil {
		return nil, err
	}
	t := &transformer{architecture: shape, maxTokens: options.MaxTokens}
	if t.tokenizer, err = tokenizer.Load(filepath.Join(folder, tokenizerFile)); err != nil {
		return nil, err
	}
	if t.tokenizer.Size > shape.vocabulary {
		return nil, input.Errorf("%s has %d tokens, but %s has a vocab_size of %d; use the files of one model",
			filepath.Join(folder, tokenizerFile), t.tokenizer.Size, configFile, shape.vocabulary)
	}
	t.weights, err = readWeights(filepath.Join(folder, weightsFile), shape, precisions[options.Precision])
	return t, err
}
