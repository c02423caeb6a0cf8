package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/crypto/certs"
)

const defaultServerName = "server"

func certsCommand() *cli.Command {
	out := func(usage string) cli.Flag { return &cli.StringFlag{Name: "out", Usage: usage} }
	days := func(n int) cli.Flag {
		return &cli.IntFlag{Name: "days", Usage: "days until it expires", Value: n, Base: 10}
	}
	ca := &cli.StringFlag{Name: "ca", Usage: "the CA's `DIR`"}
	role := &cli.StringFlag{Name: "role", Usage: "silo or server", Value: string(certs.Silo)}
	name := &cli.StringFlag{Name: "name", Usage: "the party's `NAME`, which need not be a host's"}
	lifetime := func(c *cli.Context) time.Duration { return time.Duration(min(c.Int("days"), 36_500)) * 24 * time.Hour }
	identity := func(c *cli.Context) certs.Identity {
		return certs.Identity{Role: certs.Role(role.Get(c)), Name: name.Get(c)}
	}
	return &cli.Command{
		Name:  "certs",
		Usage: "make and revoke the certificates of a federation",
		Subcommands: []*cli.Command{
			certsStep("init", "make a CA; its holder can pose as any silo, so it must not be the server's operator",
				"--out ca", []cli.Flag{out("`DIR` for the CA"), days(3650)},
				func(c *cli.Context) error { return certs.Init(c.String("out"), lifetime(c)) },
				"Keep this folder away from the server."),
			certsStep("request", "make a party's key, which stays where it is, and a request",
				"--out cast", []cli.Flag{out("`DIR` for the party")},
				func(c *cli.Context) error { return certs.Request(c.String("out")) },
				"Send request.pem, and nothing else, to the CA's operator."),
			certsStep("sign", "certify a request under a role and a name",
				"--ca ca --request request.pem --name cast --out for-cast",
				[]cli.Flag{ca, &cli.StringFlag{Name: "request", Usage: "the party's request `FILE`"}, role, name, days(365), out("`DIR` for the three files to send back")},
				func(c *cli.Context) error {
					return certs.Sign(ca.Get(c), c.String("request"), c.String("out"), identity(c), lifetime(c))
				},
				"The party puts cert.pem, ca.pem and crl.pem beside its key."),
			certsStep("revoke", "revoke every certificate of a party",
				"--ca ca --name cast", []cli.Flag{ca, role, name},
				func(c *cli.Context) error { return certs.Revoke(ca.Get(c), identity(c)) },
				"This takes effect at each party once it has the CA's new crl.pem and has restarted."),
			certsStep("trial", "write a ready folder for each party, to try things out",
				"--silos creators,cast,metadata --out trial", []cli.Flag{&cli.StringFlag{Name: "silos", Usage: "the silos' `NAMES`"}, out("`DIR` to write")},
				func(c *cli.Context) error {
					return certs.WriteTrial(c.String("out"), defaultServerName, list(c.String("silos")))
				},
				"The folders are server and silos/NAME. You have seen every key, so use them only for a trial."),
		},
	}
}

// certsStep makes a subcommand that needs every text flag without a default, and then says what comes next.
func certsStep(name, usage, example string, flags []cli.Flag, do cli.ActionFunc, next string) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, Description: "Example: fedpriv certs " + name + " " + example, Flags: flags,
		Action: func(c *cli.Context) error {
			for _, flag := range flags {
				if text, ok := flag.(*cli.StringFlag); ok && text.Value == "" {
					if err := needFlags(c, text.Name); err != nil {
						return err
					}
				}
			}
			if err := do(c); err != nil {
				return err
			}
			say(c.App.Writer, "Done. %s", next)
			return nil
		},
	}
}
