package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/benchmarks/inquiry/inquirytest"
)

// Under secure fusion the silos have to stay for every question, and be sent home at the end.
func TestUIAnswersUntilItIsInterrupted(t *testing.T) {
	t.Parallel()
	ui := exec.CommandContext(t.Context(), "fedpriv", "ui", "--addr", "127.0.0.1:0", "--run", inquirytest.Train(t, "fusion=secure", "ranker=anchor"))
	ui.Stderr = t.Output()
	stdout, err := ui.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, ui.Start())
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(greeting)
	require.NotEmpty(t, url, greeting)

	for _, topic := range []string{inquirytest.Ship, inquirytest.Cargo} {
		response, err := http.Post(url+"/api/ask", "application/json", strings.NewReader(`{"question": "who crews [`+topic+`]"}`))
		require.NoError(t, err)
		var trace inquiry.Trace
		require.NoError(t, json.NewDecoder(response.Body).Decode(&trace))
		require.NoError(t, response.Body.Close())
		assert.Equal(t, topic, trace.Topic)
		assert.NotEmpty(t, trace.Answers)
	}
	require.NoError(t, ui.Process.Signal(os.Interrupt))
	require.NoError(t, ui.Wait())
}
