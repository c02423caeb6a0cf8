package main

import (
	"cmp"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

func siloCommand() *cli.Command {
	text := func(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }
	return &cli.Command{
		Name:        "silo",
		Usage:       "serve one run from beside your own triples, within your policy",
		Description: "Example: fedpriv silo --certs trial/silos/cast --server 127.0.0.1:7443 --graph cast.tsv --policy policy.yaml --state state",
		Flags: append(partyFlags(),
			text("server", "the server's `HOST:PORT`"),
			&cli.StringFlag{Name: "server-name", Usage: "the `NAME` in the server's certificate", Value: defaultServerName},
			text("graph", "`FILE` of this silo's triples"),
			text("policy", "YAML `FILE` of what may leave this silo: see docs/deployment.md"),
			text("entities", "`FILE` of the public vocabulary, if the server declares one"),
			text("relations", "YAML `FILE` of the declared relations; relations.yaml beside --entities if not given"),
			text("state", "`DIR` of the ledger, log and embeddings; make it once, and give the same every time"),
			&cli.Uint64Flag{Name: "test-seed", Usage: "for tests only: draws the noise from a seed, so that it can be removed", Base: 10, DefaultText: "none"},
			jsonFlag(),
		),
		Action: runSilo,
	}
}

func runSilo(c *cli.Context) error {
	credentials, patience, err := party(c)
	if err := cmp.Or(err, needFlags(c, "policy", "graph", "server")); err != nil {
		return err
	}
	if _, _, err := net.SplitHostPort(c.String("server")); err != nil {
		return input.Errorf("server: %w; write it as HOST:PORT", err)
	}
	policy, err := fed.ReadPolicy(c.String("policy"))
	if err != nil {
		return err
	}
	var silo fed.Silo
	if silo.Facts, err = dataset.ReadGraph(c.String("graph")); err != nil {
		return err
	}
	if silo.Declared, err = (study.Data{Entities: c.String("entities"), Relations: c.String("relations")}).Declaration(); err != nil {
		return err
	}
	if c.IsSet("test-seed") {
		silo.Secret = fed.SeededSecret(c.Uint64("test-seed"), credentials.Identity().Name)
		say(c.App.ErrWriter, "warning: with --test-seed this is a simulation, and its noise protects nothing")
	}
	route := fed.Route{Address: c.String("server"), ServerName: c.String("server-name"), Credentials: credentials, Patience: patience}
	// A folder that appeared by default, or by a typo, would be a fresh budget and fresh noise.
	state := c.String("state")
	if info, err := os.Stat(state); err != nil || !info.IsDir() {
		return input.Errorf("state is %q, which is no folder; give --state the one that this silo has always used or, the first time, make an empty one", state)
	}
	report, err := inLab(func(lab study.Lab) (*fed.SiloReport, error) {
		silo.Progress = lab.Progress
		return silo.Join(c.Context, route, policy, state)
	})
	if err != nil {
		return err
	}
	return show(c, report, func(w io.Writer) error {
		say(w, "Done. What this silo sent is logged in %s.", filepath.Join(state, fed.SentLog))
		return nil
	})
}
