package web

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/testenv"
	"github.com/fedpriv/fedpriv/qa"
)

const crowd = 64

// unseenAsker serves the run that FEDPRIV_RUN names. Its function asks the next
// test question, with a number added so that no wording comes twice.
func unseenAsker(b *testing.B) func() error {
	dir := testenv.Run(b)
	run, err := study.OpenRun(dir)
	require.NoError(b, err)
	_, _, test, err := run.Questions()
	require.NoError(b, err)
	var questions []string
	for i, q := range test {
		if run.Result.Ranks[i] != qa.Miss {
			questions = append(questions, q.Masked("["+q.Topic+"]"))
		}
	}
	url := serve(b, dir, Config{}, inquiry.Options{}).URL() + "/api/ask"
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: crowd}}
	b.Cleanup(client.CloseIdleConnections)
	var asked atomic.Int64
	return func() error {
		n := int(asked.Add(1))
		got, err := call(client, http.MethodPost, url, asking(fmt.Sprint(questions[n%len(questions)], " ", n)))
		if err == nil && got.status != http.StatusOK {
			err = fmt.Errorf("status %d: %s", got.status, got.body)
		}
		return err
	}
}

func BenchmarkUnseenQuestion(b *testing.B) {
	ask := unseenAsker(b)
	var times []float64
	for b.Loop() {
		start := time.Now()
		require.NoError(b, ask())
		times = append(times, time.Since(start).Seconds()*1000)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*99/100], "p99-ms")
}

// BenchmarkCrowd keeps 64 clients asking for as long as -benchtime says, and
// fails on any error. It reports the most live heap in each half of that time.
func BenchmarkCrowd(b *testing.B) {
	ask := unseenAsker(b)
	var clients errgroup.Group
	var answered atomic.Int64
	var done atomic.Bool
	var pause sync.RWMutex // since what is allocated during a collection would count as live
	for range crowd {
		clients.Go(func() (err error) {
			for ; err == nil && !done.Load(); answered.Add(1) {
				pause.RLock()
				err = ask()
				pause.RUnlock()
			}
			return err
		})
	}
	var heap []float64
	for b.Loop() {
		time.Sleep(10 * time.Second)
		var memory runtime.MemStats
		pause.Lock()
		runtime.GC()
		runtime.ReadMemStats(&memory)
		pause.Unlock()
		heap = append(heap, float64(memory.HeapAlloc)/1e6)
	}
	b.ReportMetric(float64(answered.Load())/b.Elapsed().Seconds(), "questions/s")
	done.Store(true)
	require.NoError(b, clients.Wait())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Max(heap[:(len(heap)+1)/2]), "MB-first-half")
	b.ReportMetric(slices.Max(heap[len(heap)/2:]), "MB-second-half")
}
