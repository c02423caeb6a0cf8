package main

import (
	"cmp"
	"net"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
	"github.com/fedpriv/fedpriv/crypto/certs"
	"github.com/fedpriv/fedpriv/fed"
	"github.com/fedpriv/fedpriv/internal/input"
)

// ofSilos are the settings that only a process with the triples can act on.
var ofSilos = []string{"graph", "partition", "silo", "relations", "secrets", "embeddings", "layout", "missing", "misaligned", "only-silo"}

func serverCommand() *cli.Command {
	flags := newSettingFlags(func(name string, _ bool) bool { return !slices.Contains(ofSilos, name) })
	silos := &cli.StringFlag{Name: "silos", Usage: "the silos' certified `NAMES`, in the order of their columns"}
	return &cli.Command{
		Name:        "server",
		Usage:       "train with silos that run on other machines",
		Description: "Example: fedpriv server --certs trial/server --listen :7443 --silos creators,cast,metadata --train qa_train.txt --sigma 0.05",
		Flags:       slices.Concat(flags.flags, venueFlags(), []cli.Flag{silos, outFlag(), jsonFlag()}),
		Action: func(c *cli.Context) error {
			choices, err := flags.choices(c)
			if err := cmp.Or(err, needFlags(c, "silos")); err != nil {
				return err
			}
			for _, name := range ofSilos {
				if choices[name] != nil {
					return input.Errorf("%s sets %s, which is not the server's to set; remove it", c.String("config"), name)
				}
			}
			settings, err := choices.One()
			if err != nil {
				return err
			}
			venue, err := openVenue(c)
			if err != nil {
				return err
			}
			result, err := inLab(func(lab study.Lab) (*study.Result, error) {
				return lab.Serve(c.Context, settings, list(silos.Get(c)), *venue, outFolder(c))
			})
			if err != nil {
				return err
			}
			return showResult(c, result)
		},
	}
}

func venueFlags() []cli.Flag {
	return append(partyFlags(), &cli.StringFlag{Name: "listen", Usage: "`HOST:PORT` on which the silos are awaited", Value: "127.0.0.1:7443"})
}

func partyFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "certs", Usage: "`DIR` of this party's key and certificate"},
		&cli.DurationFlag{Name: "wait", Usage: "`TIME` to wait for the other parties at the start", Value: 10 * time.Minute},
		&cli.DurationFlag{Name: "rejoin", Usage: "`TIME` to wait for the other parties after a run broke off", Value: 30 * time.Second},
	}
}

// party reads what partyFlags set.
func party(c *cli.Context) (*certs.Credentials, fed.Patience, error) {
	patience := fed.Patience{Wait: c.Duration("wait"), Rejoin: c.Duration("rejoin"), Log: func(event string) { say(c.App.ErrWriter, "%s", event) }}
	if err := needFlags(c, "certs"); err != nil {
		return nil, patience, err
	}
	for _, name := range []string{"wait", "rejoin"} {
		if d := c.Duration(name); d < 0 {
			return nil, patience, input.Errorf("%s is %v; give 0 or more", name, d)
		}
	}
	credentials, err := certs.Load(c.String("certs"))
	return credentials, patience, err
}

func openVenue(c *cli.Context) (*fed.Venue, error) {
	credentials, patience, err := party(c)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", c.String("listen"))
	if err != nil {
		return nil, input.Errorf("%w; choose another --listen", err)
	}
	say(c.App.ErrWriter, "listening on %s as %s", listener.Addr(), credentials.Identity())
	return &fed.Venue{Listener: listener, Credentials: credentials, Patience: patience}, nil
}
