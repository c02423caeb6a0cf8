// Command fedpriv trains, hardens and attacks question answering over a
// knowledge graph that is split between organisations.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/internal/memory"
	"github.com/fedpriv/fedpriv/internal/printable"
)

// Exit codes other than 0.
const (
	exitFailed     = 1
	exitWrongInput = 2
	exitOverLimit  = 3
)

func main() {
	if os.Getenv("GOGC") == "" {
		memory.Pace()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	err := newApp().RunContext(ctx, os.Args)
	if err == nil {
		return
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(os.Stderr, "fedpriv:", printable.Text(line))
	}
	switch {
	case input.Is(err):
		os.Exit(exitWrongInput)
	case errors.Is(err, errAuditFailed):
		os.Exit(exitOverLimit)
	}
	os.Exit(exitFailed)
}

func newApp() *cli.App {
	app := &cli.App{
		Name:        "fedpriv",
		Usage:       "question answering over a knowledge graph split between silos, and what it leaks",
		Description: "Start with: fedpriv demo",
		Commands: []*cli.Command{
			demoCommand(), trainCommand(), sweepCommand(), attackCommand(), auditCommand(), reportCommand(), reproduceCommand(),
			askCommand(), uiCommand(), dataCommand(), dpCommand(), certsCommand(), serverCommand(), siloCommand(), completionCommand(),
		},
		Action:                    needCommand,
		OnUsageError:              wrongUsage,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true,
		EnableBashCompletion:      true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		app.Version = info.Main.Version
	}
	checkUsage(app.Commands)
	return app
}

// checkUsage makes every mistake on the command line an input error.
func checkUsage(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError, command.HideHelpCommand = wrongUsage, true
		if command.Subcommands != nil {
			command.Action = needCommand
			checkUsage(command.Subcommands)
		} else if !command.Args {
			command.Before = func(c *cli.Context) error {
				if c.Args().Present() {
					return wrongUsage(c, fmt.Errorf("unexpected argument %q (lists take no spaces, and switches are set as --name=false)", c.Args().First()), true)
				}
				return nil
			}
		}
	}
}

func needCommand(c *cli.Context) error {
	if c.Args().Present() {
		return wrongUsage(c, fmt.Errorf("there is no command %q", c.Args().First()), false)
	}
	return cli.ShowSubcommandHelp(c)
}

func wrongUsage(c *cli.Context, err error, _ bool) error {
	return input.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}
