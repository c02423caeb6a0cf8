package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fedpriv": main})
}

// TestScripts runs the terminal transcripts in testdata. Each starts beside a
// small generated world, and small.yaml, which trains on it in a moment.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			generate := exec.Command("fedpriv", "data", "generate", "--entities", "500", "--questions", "600", "--out", "world")
			generate.Dir = env.WorkDir
			return errors.Join(generate.Run(), os.WriteFile(env.WorkDir+"/small.yaml", []byte(smallConfig), 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON},
	})
}

const smallConfig = `graph: world/graph.tsv
partition: world/partition.yaml
train: world/train.jsonl
dev: world/dev.jsonl
test: world/test.jsonl
synthetic: true
encoder: ngram
dim: 32
kge-epochs: 30
qa-epochs: 4
batch: 16
hidden1: 48
hidden2: 32
`

// exits CODE ARGS... runs fedpriv and expects that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	exit, failed := errors.AsType[*exec.ExitError](ts.Exec("fedpriv", args[1:]...))
	if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("fedpriv ended with %v, not with code %s", exit, args[0])
	}
}

// json FILE KEY.KEY OP VALUE compares a value in a JSON file with a literal or,
// for @FILE, with the same value in another. OP is ==, < or >.
func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	lookUp := func(file string) string {
		var value any
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &value))
		for key := range strings.SplitSeq(args[1], ".") {
			if index, err := strconv.Atoi(key); err == nil {
				value = value.([]any)[index]
			} else if inner, ok := value.(map[string]any)[key]; ok {
				value = inner
			} else {
				ts.Fatalf("%s has no %s", file, args[1])
			}
		}
		return fmt.Sprint(value)
	}
	got, want := lookUp(args[0]), args[3]
	if other, ok := strings.CutPrefix(want, "@"); ok {
		want = lookUp(other)
	}
	holds := got == want
	if args[2] != "==" {
		a, errA := strconv.ParseFloat(got, 64)
		b, errB := strconv.ParseFloat(want, 64)
		ts.Check(errors.Join(errA, errB))
		holds = args[2] == "<" && a < b || args[2] == ">" && a > b
	}
	if holds == negated {
		ts.Fatalf("%s is %s, and was compared %s %s", args[1], got, args[2], want)
	}
}
