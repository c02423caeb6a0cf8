package encoder

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fedpriv/fedpriv/internal/kernel"
	"github.com/fedpriv/fedpriv/matrix"
)

// ngram is a model with no weights: a vector is a sum of features of the text,
// each hashed to a few coordinates. Saved heads depend on its exact output.
type ngram struct{ maxTokens int }

const (
	ngramWidth = 384
	// ngramNorm is about the length of BERT's vectors, so that one learning
	// rate suits every encoder.
	ngramNorm = 15
	// ngramSpread coordinates carry a feature, so no one collision hides it.
	ngramSpread = 8
	// ngramReach is how many words apart two words may be to count as a pair.
	ngramReach = 4
	// unspaced are the scripts that are written without spaces between words.
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
)

// ngramWord matches the placeholder, a run of letters and digits, or any other
// visible character.
var ngramWord = regexp.MustCompile(`\[mask\]|(?:[^\PL` + unspaced + `]|[\pN\pM])+|[^\s\pZ\p{Cc}\p{Cf}]`)

func (ngram) Width() int          { return ngramWidth }
func (ngram) Placeholder() string { return "[MASK]" }

// Tokenize returns the text's words after an empty one, which stands for the
// whole text.
func (n ngram) Tokenize(text string) []string {
	text = strings.ToLower(norm.NFKC.String(text))
	return append([]string{""}, ngramWord.FindAllString(text, n.maxTokens-1)...)
}

func (ngram) Forward(dst []matrix.Matrix, texts [][]string) error {
	for t, words := range texts {
		for i := range dst[t].Rows {
			row := features(dst[t].Row(i))
			if i == 0 {
				row.addText(words)
			} else {
				row.addToken(words, i)
			}
			kernel.Normalize(row)
			kernel.Scale(ngramNorm, row)
		}
	}
	return nil
}

// features is a vector to which hashed features are added.
type features []float32

// A feature's kind keeps it apart from others that are made of the same words.
const (
	kindWord = iota
	kindLetters
	kindBigram
	kindPair
	kindNeighbour
	kindPosition
)

// addText describes a text by its words and by which come before which.
func (f features) addText(words []string) {
	for i, word := range words {
		f.addWord(word)
		f.add(1, kindBigram, 0, word, wordAt(words, i+1))
		for _, later := range words[i+1 : min(i+1+ngramReach, len(words))] {
			f.add(0.4, kindPair, 0, word, later)
		}
	}
}

// addToken describes word i, its neighbours and its place in the text.
func (f features) addToken(words []string, i int) {
	f.addWord(words[i])
	for _, offset := range []int{-2, -1, 1, 2} {
		f.add(0.5/float32(max(offset, -offset)), kindNeighbour, offset, wordAt(words, i+offset))
	}
	// The ranges overlap, so that near positions are alike.
	for near := i - 1; near <= i+1; near++ {
		f.add(0.3, kindPosition, near, "from the start")
		f.add(0.2, kindPosition, len(words)-near, "from the end")
	}
}

// addWord adds a word and its runs of three and four letters, which let
// "directed" resemble "director". A long word weighs no more than a short one.
func (f features) addWord(word string) {
	f.add(1, kindWord, 0, word)
	letters := []rune(" " + word + " ")
	weight := float32(0.7 / math.Sqrt(float64(len(letters))))
	for size := 3; size <= 4; size++ {
		for i := range len(letters) - size + 1 {
			f.add(weight, kindLetters, 0, string(letters[i:i+size]))
		}
	}
}

// add adds the feature that is named by a kind, a number and some words.
func (f features) add(weight float32, kind uint64, number int, words ...string) {
	hash := fnv.New64a()
	for _, word := range words {
		_, _ = hash.Write(append([]byte(word), 0))
	}
	random := rand.NewPCG(hash.Sum64(), uint64(number)<<8|kind)
	for range ngramSpread {
		bits := random.Uint64()
		f[bits>>1%ngramWidth] += weight * (float32(bits&1)*2 - 1)
	}
}

// wordAt returns the empty word beyond either end of the text.
func wordAt(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}
