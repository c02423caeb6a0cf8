package main

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A moment is a point in a run that shows from outside.
type moment func(*federation) bool

// logged is when crews is about to send something, since it logs a release first.
func logged(what string) moment {
	return func(f *federation) bool { return strings.Contains(f.read("trial/silos/crews/state/sent.jsonl"), what) }
}

// received is when the server's unfinished folder has so many such files.
func received(n int, pattern string) moment {
	return func(f *federation) bool { return len(f.files(".run.partial-*/server/"+pattern)) >= n }
}

// stallAt stops all traffic from that moment on, so that the run cannot end before a test strikes.
func (f *federation) stallAt(reached moment) (resume func()) {
	resumed := make(chan struct{})
	f.hold.Store(new(func() {
		if reached(f) {
			select {
			case <-resumed:
			case <-f.t.Context().Done():
			}
		}
	}))
	return func() {
		f.hold.Store(nil)
		close(resumed)
	}
}

func TestKillAndRestart(t *testing.T) {
	t.Parallel()
	uniting, uploading, uploaded := logged("its neighbour pairs"), logged("its rows"), received(3, "[a-z]*.safetensors")
	// All that comes before the training takes under half a megabyte.
	summing := func(f *federation) bool { return uploading(f) && f.carried.Load() > 1e6 }
	for _, phase := range []struct {
		name, flags string
		kill, stall moment
		embedded    bool
	}{
		{"union", "", uniting, uniting, false},
		{"embedding", "--kge-epochs 100", received(1, "neighbours.tsv"), uploading, false},
		{"upload", "", uploading, uploading, true},
		{"head", "--qa-epochs 5", uploaded, uploaded, true},
		{"secure", "--fusion secure --ranker anchor", summing, summing, true},
	} {
		for _, victim := range []string{"silo", "server"} {
			t.Run(phase.name+"/"+victim, func(t *testing.T) {
				t.Parallel()
				f, flags := newFederation(t), strings.Fields(phase.flags)
				resume := f.stallAt(phase.stall)
				server := f.server(flags...)
				silos := f.silos()
				f.await(phase.name, func() bool { return phase.kill(f) })

				if victim == "silo" {
					silos[0].kill()
					resume()
					server.says("silo crews: the connection ended.*starting again")
					silos[1].says("broke off because of silo crews")
					silos[2].says("broke off because of silo crews")
				} else {
					f.upstream.Store(nil)
					server.kill()
					resume()
					for _, silo := range silos {
						silo.says("the connection ended.*trying again")
					}
				}
				assert.NoDirExists(t, f.path("run"))
				assert.Empty(t, f.files("trial/silos/*/state/runs/*/checksums.json"), "a broken run looks finished")
				// An embedding's note has the time of its training, so retraining would change it.
				kept, logs := f.files("trial/silos/*/state/stages/embeddings/[0-9a-f]*.json"), f.files("trial/silos/*/state/sent.jsonl")
				if phase.embedded {
					require.NotEmpty(t, kept)
				}
				maps.Copy(kept, logs)

				if victim == "silo" {
					silos[0] = f.silo("crews")
				} else {
					server = f.server(flags...)
				}
				allExit(0, append(silos, server)...)
				f.requireSameAsTrain(flags)
				for path, text := range kept {
					assert.True(t, strings.HasPrefix(f.read(path), text), "%s was rewritten", path)
				}
				assert.Len(t, f.files("trial/silos/*/state/runs/*/checksums.json"), len(silos))
				assert.Len(t, f.files("trial/silos/*/state/stages/embeddings/[0-9a-f]*.json"), len(silos))
				var ledger struct{ Perturbed []any }
				require.NoError(t, json.Unmarshal([]byte(f.read("trial/silos/crews/state/ledger.json")), &ledger))
				assert.Len(t, ledger.Perturbed, 1, "draws of noise")
			})
		}
	}
}

func TestKillWhileJoining(t *testing.T) {
	t.Parallel()
	f := newFederation(t)
	server := f.server()
	crews, harbours := f.silo("crews"), f.silo("harbours")
	server.says("silo crews joined")
	server.says("silo harbours joined")

	crews.kill()
	crews = f.silo("crews")
	server.says("(?s)silo crews joined.*silo crews joined")

	f.upstream.Store(nil)
	server.kill()
	crews.says("trying again")
	harbours.says("trying again")
	allExit(0, f.server(), f.silo("trade"), crews, harbours)
	f.requireSameAsTrain(nil)
}

func TestSurvivorsGiveUp(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"silo", "server"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			f, uploading := newFederation(t), logged("its rows")
			resume := f.stallAt(uploading)
			server := f.server("--rejoin", "200ms")
			silos := f.silos("--rejoin", "200ms")
			f.await("upload", func() bool { return uploading(f) })
			f.upstream.Store(nil)
			if victim == "silo" {
				silos[0].kill()
				resume()
				allExit(exitFailed, server, silos[1], silos[2])
				server.says("gave up after waiting 200ms for crews")
			} else {
				server.kill()
				resume()
				allExit(exitFailed, silos...)
				silos[0].says("fedpriv: server at .*the connection ended")
			}
			assert.NoDirExists(t, f.path("run"))
		})
	}
}
