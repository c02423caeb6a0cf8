package encoder

import (
	"flag"
	"testing"

	"github.com/fedpriv/fedpriv/internal/testenv"
)

var (
	questionFile  = flag.String("questions", "", "the `file` of questions to time, in MetaQA's format (default its 2-hop test set)")
	questionCount = flag.Int("question-count", 2000, "how many distinct questions to time")
)

// BenchmarkEncode does the job that benchmarks/peers/encoder_speed.py times.
func BenchmarkEncode(b *testing.B) {
	path := *questionFile
	if path == "" {
		path = testenv.Real(b, "metaqa", "2-hop", "qa_test.txt")
	}
	questions, _ := deduplicate(readQuestions(b, path))
	questions = questions[:min(len(questions), *questionCount)]
	run := func(name, precision string) {
		b.Run(name+"/"+precision, func(b *testing.B) {
			e := open(b, name, Options{Precision: precision})
			for b.Loop() {
				encode(b, e, First, questions...)
			}
			b.ReportMetric(float64(b.N*len(questions))/b.Elapsed().Seconds(), "questions/s")
		})
	}
	run("ngram", "fp32")
	for _, family := range families {
		run(family, "fp32")
		run(family, "bf16")
	}
}

// BenchmarkOneQuestion times what a process does to answer its first question.
func BenchmarkOneQuestion(b *testing.B) {
	testenv.Real(b)
	for _, family := range families {
		b.Run(family, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				encode(b, open(b, family, Options{}), First, "who tuned the organs of this church")
			}
		})
	}
}
