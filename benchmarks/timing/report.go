package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/fedpriv/fedpriv/internal/kernel"
)

// A report is what -json writes.
type report struct {
	Format  int      `json:"format"`
	Machine machine  `json:"machine"`
	Results []result `json:"results"`
}

// A result is what one case cost, or why it failed. The zero value is a case that was left out.
type result struct {
	Case          string  `json:"case"`
	Seconds       float64 `json:"seconds,omitzero"`
	CPUSeconds    float64 `json:"cpu_seconds,omitzero"`
	PeakBytes     int64   `json:"peak_bytes,omitzero"`
	MedianSeconds float64 `json:"median_seconds,omitzero"`
	P99Seconds    float64 `json:"p99_seconds,omitzero"`
	throughput
	Error string `json:"error,omitzero"`
}

type throughput struct {
	PerSecond float64 `json:"per_second,omitzero"`
	BatchSize int     `json:"batch_size,omitzero"`
}

type machine struct {
	Processor string `json:"processor"`
	Cores     int    `json:"cores"`
	Kernels   string `json:"kernels"`
	BFloat16  bool   `json:"bfloat16"`
	Go        string `json:"go"`
	Seed      uint64 `json:"seed"`
	Tiny      bool   `json:"tiny"`
}

func describeMachine(o options) machine {
	m := machine{runtime.GOARCH, runtime.GOMAXPROCS(0), kernel.Level(), kernel.HasBFloat16(), runtime.Version(), o.seed, o.tiny}
	info, _ := os.ReadFile("/proc/cpuinfo") // Without it, the architecture is all the name there is.
	if name := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); name != nil {
		m.Processor = string(name[1])
	}
	return m
}

func (m machine) String() string {
	bfloat16 := "without"
	if m.BFloat16 {
		bfloat16 = "with"
	}
	return fmt.Sprintf("%s, %d cores, %s kernels %s bfloat16, %s, seed %d.", m.Processor, m.Cores, m.Kernels, bfloat16, m.Go, m.Seed)
}

func (b *bench) printHead(title string, inputs []input, columns []string) {
	fmt.Fprintf(b.out, "\n### %s\n\n", title)
	for _, in := range inputs {
		if size := b.sized(in); in != none {
			fmt.Fprintf(b.out, "- %s: %s entities, %s relations, %s questions\n", in.name,
				figure(float64(size.entities)), figure(float64(size.relations)), figure(float64(size.questions)))
		}
	}
	if inputs[0] != none {
		fmt.Fprintln(b.out)
	}
	b.printRow("", columns)
	fmt.Fprintf(b.out, "|---%s|\n", strings.Repeat("|--:", len(columns)))
}

func (b *bench) printRow(name string, cells []string) {
	fmt.Fprintf(b.out, "| %s | %s |\n", name, strings.Join(cells, " | "))
}

func (b *bench) printNotes(notes []string) {
	if slices.Sort(notes); len(notes) > 0 {
		fmt.Fprintf(b.out, "\n%s\n", strings.Join(slices.Compact(notes), "\n"))
	}
}

// blank fills the cell of a figure that was not measured.
const blank = "–"

// A column shows one figure of a result.
type column struct {
	heading string
	value   func(result) float64
}

var (
	seconds = column{"seconds", func(r result) float64 { return r.Seconds }}
	memory  = column{"peak MB", func(r result) float64 { return float64(r.PeakBytes) / 1e6 }}
	rate    = column{"a second", func(r result) float64 { return r.PerSecond }}
	median  = column{"median ms", func(r result) float64 { return r.MedianSeconds * 1e3 }}
	tail    = column{"99% ms", func(r result) float64 { return r.P99Seconds * 1e3 }}

	costs     = []column{seconds, memory}
	latencies = []column{median, tail, rate, memory}
)

func (c column) cell(r result) string {
	switch {
	case r.Error != "":
		return "failed"
	case c.value(r) == 0:
		return blank
	}
	return figure(c.value(r))
}

func times(a, b float64) string {
	if a == 0 || b == 0 {
		return blank
	}
	return fmt.Sprintf("%.2f×", a/b)
}

// figure rounds to three significant digits, which is more than a timing can bear.
func figure(value float64) string {
	return message.NewPrinter(language.English).Sprint(number.Decimal(value, number.Precision(3)))
}
