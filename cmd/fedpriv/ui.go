package main

import (
	"cmp"
	"errors"
	"log"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/internal/web"
)

func uiCommand() *cli.Command {
	var config web.Config
	return &cli.Command{
		Name:        "ui",
		Usage:       "serve a page that traces questions, and shows what the server can work out",
		Description: "--run may name a sweep, which adds a slider for σ.\n" + silosAgain + "Example: fedpriv ui --run runs/sweep --show-private",
		Flags: append(inquiryFlags(),
			&cli.StringFlag{Name: "addr", Usage: "`HOST:PORT` of the page; any but loopback needs the next three", Value: "127.0.0.1:7480", Destination: &config.Addr},
			&cli.StringFlag{Name: "tls-cert", Usage: "PEM `FILE` of the page's certificate", Destination: &config.CertFile},
			&cli.StringFlag{Name: "tls-key", Usage: "PEM `FILE` of its key", Destination: &config.KeyFile},
			&cli.StringFlag{Name: "password-file", Usage: "`FILE` of the password that visitors must give", Destination: &config.PasswordFile},
		),
		Action: func(c *cli.Context) error {
			if c.IsSet("listen") && !c.IsSet("certs") {
				return wrongUsage(c, errors.New("--listen is where silos are awaited, with --certs; the page's address is --addr"), true)
			}
			site, err := web.Listen(config)
			if err != nil {
				return err
			}
			sweep, err := openInquiry(c, inquiry.OpenSweep)
			if err != nil {
				return cmp.Or(err, site.Close())
			}
			if c.Bool("show-private") {
				say(c.App.ErrWriter, "%s Whoever can open the page can read them.", inquiry.PrivateNotice)
			}
			say(c.App.Writer, "Open %s in a browser. Ctrl-C ends.", site.URL())
			return cmp.Or(site.Serve(c.Context, sweep, log.New(c.App.ErrWriter, "", 0)), sweep.Close())
		},
	}
}
