package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/fedpriv/fedpriv/benchmarks/dataset"
	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/internal/input"
	"github.com/fedpriv/fedpriv/qa"
)

func askCommand() *cli.Command {
	return &cli.Command{
		Name:  "ask",
		Usage: "answer questions with a finished run, and trace each across the silos",
		Description: "With no QUESTION it reads one a line, at a prompt or from standard input.\n" + silosAgain +
			`Example: fedpriv ask "who acted in films written by [John Travis]"`,
		Args:      true,
		ArgsUsage: "[QUESTION]",
		Flags: append(inquiryFlags(),
			&cli.StringFlag{Name: "questions", Usage: "`FILE` of questions and their gold answers, in a format that train reads"},
			&cli.StringFlag{Name: "gold", Usage: "the QUESTION's right `ANSWERS`, as a|b|c", DefaultText: "those in the run's question files"},
			&cli.IntFlag{Name: "top", Usage: "answers to show", Value: 10, Base: 10},
			jsonFlag(),
		),
		Action: ask,
	}
}

const silosAgain = "A deployed run with fusion secure or align needs its silos again: give --certs and --listen.\n"

// inquiryFlags are those of every command that puts questions to a run.
func inquiryFlags() []cli.Flag {
	private := &cli.BoolFlag{Name: "show-private", Usage: "show the silos' own triples, for demonstration; needs their folders", DisableDefaultText: true}
	return append([]cli.Flag{runFlag(), private}, venueFlags()...)
}

// openInquiry calls open with the run and the options that inquiryFlags set.
func openInquiry[T any](c *cli.Context, open func(context.Context, string, inquiry.Options) (T, error)) (none T, err error) {
	dir, options := c.String("run"), inquiry.Options{ShowPrivate: c.Bool("show-private"), Progress: progressLines()}
	if dir == "" {
		run, err := openRun(c)
		if err != nil {
			return none, err
		}
		dir = run.Dir
	}
	if c.IsSet("certs") {
		if options.Venue, err = openVenue(c); err != nil {
			return none, err
		}
	}
	return open(c.Context, dir, options)
}

func ask(c *cli.Context) (err error) {
	words, err := arguments(c)
	if err := errors.Join(err, input.Range("top", c.Int("top"), 1, inquiry.MaxAnswers)); err != nil {
		return err
	}
	var listed []qa.Question
	switch {
	case words != nil && c.IsSet("questions"):
		return wrongUsage(c, errors.New("give a question or --questions, and not both"), true)
	case words == nil && c.IsSet("gold"):
		return wrongUsage(c, errors.New("--gold is for one question on the command line"), true)
	case c.IsSet("questions"):
		if listed, err = dataset.ReadQuestions(c.String("questions")); err != nil {
			return fmt.Errorf("%w\nquestions without answers, one a line, go to standard input: fedpriv ask < FILE", err)
		}
	}
	in, err := openInquiry(c, inquiry.Open)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, in.Close()) }()
	for _, warning := range in.Warnings() {
		say(c.App.ErrWriter, "%s", warning)
	}
	if words == nil {
		return askMany(c, in, listed)
	}
	q, err := in.Parse(strings.Join(words, " "), strings.Split(c.String("gold"), "|")...)
	if err != nil {
		return err
	}
	trace, err := in.Ask(c.Context, q, c.Int("top"))
	if err != nil {
		return err
	}
	return show(c, trace, trace.Print)
}

// askMany answers the listed questions, or else those on standard input. It goes on after one that is refused.
func askMany(c *cli.Context, in *inquiry.Inquiry, listed []qa.Question) (err error) {
	batch, asked := inquiry.NewBatch(), 0
	answer := func(q qa.Question, err error) error {
		var trace *inquiry.Trace
		if asked++; err == nil {
			trace, err = in.Ask(c.Context, q, c.Int("top"))
		}
		if err != nil && !input.Is(err) {
			return err
		}
		switch batch.Add(q, trace, err); {
		case err != nil:
			say(c.App.ErrWriter, "%s: %v", cmp.Or(q.Source, "fedpriv"), err)
		case c.Bool("json"):
			batch.Traces = append(batch.Traces, trace)
		default:
			defer fmt.Fprintln(c.App.Writer)
			return trace.Print(c.App.Writer)
		}
		return nil
	}
	prompted := listed == nil && term.IsTerminal(int(os.Stdin.Fd()))
	if listed == nil {
		err = eachLine(c, prompted, func(line string) error {
			q, err := in.Parse(line)
			if err != nil {
				q = qa.Question{Text: line}
			}
			return answer(q, err)
		})
	}
	for i := 0; i < len(listed) && err == nil; i++ {
		err = answer(listed[i], nil)
	}
	if err == nil && asked == 0 && !prompted {
		err = wrongUsage(c, errors.New("there is no question on the command line or on standard input"), true)
	}
	if err != nil {
		return err
	}
	batch.Finish()
	if err = show(c, batch, batch.Print); err == nil && len(batch.Refused) > 0 && !prompted {
		err = input.Errorf("%d of %d questions could not be answered", len(batch.Refused), asked)
	}
	return err
}

// eachLine calls take with each line of standard input that is not blank.
func eachLine(c *cli.Context, prompted bool, take func(line string) error) error {
	if prompted {
		say(c.App.ErrWriter, "Ask a question, with its topic in [brackets] or by name. Ctrl-D ends.")
		defer fmt.Fprintln(c.App.ErrWriter)
	}
	lines := bufio.NewScanner(c.App.Reader)
	for {
		if prompted {
			fmt.Fprint(c.App.ErrWriter, "? ")
		}
		// A read cannot be interrupted, so it is left behind on Ctrl-C.
		read := make(chan bool, 1)
		go func() { read <- lines.Scan() }()
		select {
		case <-c.Done():
			return c.Err()
		case more := <-read:
			if errors.Is(lines.Err(), bufio.ErrTooLong) {
				return input.Errorf("a line is over %d bytes long; give one question a line, of at most %d", bufio.MaxScanTokenSize, inquiry.MaxQuestion)
			} else if !more {
				return lines.Err()
			}
		}
		if line := strings.TrimSpace(lines.Text()); line != "" {
			if err := take(line); err != nil {
				return err
			}
		}
	}
}
