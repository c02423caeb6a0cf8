package tokenizer

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Ids are compared with Hugging Face's in the encoder's tests, whose tiny
// models these tests borrow.

// edited returns a tiny model's tokenizer.json with pairs of texts replaced.
func edited(t testing.TB, family string, fromTo ...string) []byte {
	content, err := os.ReadFile("../../testdata/tiny-" + family + "/tokenizer.json")
	require.NoError(t, err)
	text := string(content)
	for pair := range slices.Chunk(fromTo, 2) {
		require.Contains(t, text, pair[0])
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return []byte(text)
}

func tiny(t testing.TB, family string, fromTo ...string) *Tokenizer {
	tokenizer, err := parse(edited(t, family, fromTo...))
	require.NoError(t, err)
	return tokenizer
}

func TestUnsupportedFeaturesAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ family, from, to, says string }{
		{"bert", `"type":"WordPiece"`, `"type":"Unigram"`, `model "Unigram"`},
		{"bert", `"BertNormalizer"`, `"NFKC"`, `normalizer "NFKC"`},
		{"bert", `"BertPreTokenizer"`, `"Metaspace"`, `pre_tokenizer "Metaspace"`},
		{"bert", `"TemplateProcessing"`, `"Sequence"`, `post_processor "Sequence"`},
		{"bert", `"type_id":0`, `"type_id":1`, "template"},
		{"bert", `"single_word":false`, `"single_word":true`, "single_word"},
		{"bert", `"unk_token":"[UNK]"`, `"unk_token":"what?"`, "unk_token"},
		{"bert", `"content":"[MASK]"`, `"content":"[SEP]"`, "the vocabulary implies 3"},
		{"bert", `"content":"Zork"`, `"content":"\u0000"`, "matches no text"},
		{"bert", `"who":`, `"who":-`, "negative"},
		{"roberta", `"content":"<mask>"`, `"content":"<hole>"`, "neither [MASK] nor <mask>"},
		{"roberta", `"use_regex":true`, `"use_regex":false`, "use_regex"},
		{"roberta", `"dropout":null`, `"dropout":0.1`, "dropout"},
		{"roberta", `"ignore_merges":false`, `"ignore_merges":true`, "ignore_merges"},
		{"roberta", `"end_of_word_suffix":null`, `"end_of_word_suffix":"</w>"`, "end_of_word_suffix"},
		{"roberta", `"continuing_subword_prefix":null`, `"continuing_subword_prefix":"##"`, "continuing_subword_prefix"},
		{"roberta", `"merges":[`, `"merges":["no such",`, "lacks a part of the merge"},
		{"roberta", `"q":`, `"not q":`, "lacks the byte 0x71"},
	} {
		_, err := parse(edited(t, c.family, c.from, c.to))
		assert.ErrorContains(t, err, c.says)
	}
}

func TestOlderFilesLeaveOutTheModelsType(t *testing.T) {
	assert.Equal(t, tiny(t, "bert"), tiny(t, "bert", `"type":"WordPiece",`, ""))
	assert.Equal(t, tiny(t, "roberta"), tiny(t, "roberta", `"type":"BPE",`, "", `["a","a"]`, `"a a"`))
}

func TestPrefixSpaceStartsEveryStretchOfText(t *testing.T) {
	spaced := tiny(t, "roberta", `"add_prefix_space":false`, `"add_prefix_space":true`)
	assert.Equal(t, tiny(t, "roberta").Encode(" the<s> the<s> the", 64), spaced.Encode("the<s>the<s> the", 64))
}

func TestAccentsAndCaseAreSeparateSettings(t *testing.T) {
	yes, no := true, false
	assert.Equal(t, "EI", normalizer{StripAccents: &yes}.apply("Éİ"))
	assert.Equal(t, "éi\u0307", normalizer{StripAccents: &no, Lowercase: true}.apply("Éİ"))
}

// Hugging Face goes by Unicode 8, and Go by a later edition in which these have another class.
func TestAccentsAreThoseOfUnicode8(t *testing.T) {
	assert.Equal(t, "ab\u1885\ua9bd", normalizer{StripAccents: new(true)}.apply("a\u1734b\U0001171e\u1885\ua9bd"))
}

func TestQueuedMergesAreThoseOfTheDefinition(t *testing.T) {
	b := tiny(t, "roberta").model.(*bytePairs)
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`(a{1,9}|b{1,9}|the|re|he|ed|[ qu])+`).Draw(t, "word")
		var want []int32
		for _, letter := range []byte(word) {
			want = append(want, b.byteIDs[letter])
		}
		for {
			best := placedMerge{at: -1}
			for at := range len(want) - 1 {
				if m, ok := b.merges[[2]int32(want[at:])]; ok && (best.at < 0 || m.rank < best.rank) {
					best = placedMerge{m, at}
				}
			}
			if best.at < 0 {
				break
			}
			want = slices.Replace(want, best.at, best.at+2, best.id)
		}
		require.Equal(t, want, b.appendPieces(nil, word))
	})
}

func FuzzEncode(f *testing.F) {
	tokenizers := []*Tokenizer{tiny(f, "bert"), tiny(f, "distilbert"), tiny(f, "roberta")}
	f.Add("who tuned <mask> and [MASK]?  \n", uint8(5))
	f.Add("\xff\xe6\x9d é東", uint8(0))
	f.Add(strings.Repeat("a", 100_000), uint8(200))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		for _, tokenizer := range tokenizers {
			whole, cut := tokenizer.Encode(text, 1<<30), tokenizer.Encode(text, 2+int(room))
			require.Less(t, int(slices.Max(whole)), tokenizer.Size)
			require.Equal(t, append(whole[:min(len(whole)-1, 1+int(room))], tokenizer.last), cut)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(edited(f, "bert"))
	f.Add(edited(f, "roberta"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if tokenizer, err := parse(content); err == nil {
			ids := tokenizer.Encode("Who tuned Zork's <mask> [MASK] é東", 64)
			require.GreaterOrEqual(t, slices.Min(ids), int32(0))
			require.Less(t, int(slices.Max(ids)), tokenizer.Size)
		}
	})
}
