package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fedpriv/fedpriv/internal/input"
)

func runDP(args string) (map[string]any, error) {
	var out bytes.Buffer
	app := newApp()
	app.Writer = &out
	if err := app.Run(strings.Fields("fedpriv dp " + args + " --json")); err != nil {
		return nil, err
	}
	var result map[string]any
	err := json.Unmarshal(out.Bytes(), &result)
	return result, err
}

func TestDPCommandsGiveTheReferenceValues(t *testing.T) {
	got, err := runDP("calibrate --epsilon 1 --delta 1e-5")
	require.NoError(t, err)
	assert.Subset(t, got, map[string]any{"epsilon": 1.0, "delta": 1e-5, "noise_multiplier": 3.730632})

	got, err = runDP("epsilon --noise-multiplier 1.5 --sample-rate 0.04 --steps 2249 --delta 1e-5")
	require.NoError(t, err)
	assert.InDelta(t, 6.77, got["epsilon"], 0.005)
}

func TestDPCommandsExplainMistakes(t *testing.T) {
	for args, want := range map[string]string{
		"epsilon --sigma 0.05":                                "has no ε",
		"calibrate --epsilon 1":                               "give --delta",
		"calibrate --epsilon NaN --delta 1e-5":                "epsilon is NaN",
		"calibrate --epsilon 1 --delta 1e-5 --accountant prv": "choose one of pld, rdp",
	} {
		_, err := runDP(args)
		require.ErrorContains(t, err, want)
		assert.True(t, input.Is(err), args)
	}
}

func TestRoundUpNeverRoundsDown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(0, 1e12).Draw(t, "x")
		require.GreaterOrEqual(t, roundUp(x), x)
		require.InDelta(t, x, roundUp(x), 1e-6+1e-15*x)
	})
}
