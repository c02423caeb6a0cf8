package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/internal/printable"
	"github.com/fedpriv/fedpriv/internal/store"
)

// say prints a line in which users' text cannot drive the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, printable.Text(fmt.Sprintf(format, args...)))
}

// show prints a command's result: as JSON under --json, and otherwise through text.
func show(c *cli.Context, result any, text func(w io.Writer) error) error {
	if c.Bool("json") {
		return store.PrintJSON(c.App.Writer, result)
	}
	return text(c.App.Writer)
}

// figure formats a share, or a dash where there is none.
func figure(value *float64) string {
	if value == nil {
		return "–"
	}
	return fmt.Sprintf("%.3f", *value)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
