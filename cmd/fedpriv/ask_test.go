package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/internal/testenv"
)

// BenchmarkColdAsk times a whole process that answers one question.
func BenchmarkColdAsk(b *testing.B) {
	run, err := study.OpenRun(testenv.Run(b))
	require.NoError(b, err)
	_, _, test, err := run.Questions()
	require.NoError(b, err)
	var busy float64
	for b.Loop() {
		ask := exec.Command("fedpriv", "ask", "--run", run.Dir, test[0].Masked("["+test[0].Topic+"]"))
		output, err := ask.CombinedOutput()
		require.NoError(b, err, "%s", output)
		busy += (ask.ProcessState.UserTime() + ask.ProcessState.SystemTime()).Seconds()
	}
	b.ReportMetric(busy/float64(b.N), "cpu-s/op")
}
