package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Write puts these files into an existing folder, each whole or not at all:
//
//	report.html         the page, which needs no other file
//	table.csv, .json    means and intervals, a row for each combination of settings
//	table.tex           the page's main table, and the frontier's
//	attacks.csv         every attack of every run, controls included
//	ranks.csv           every test question's rank in every run
//	tradeoff.svg, .pdf  accuracy and leakage in one picture, against ε if there are guarantees
//	frontier.svg, .pdf  accuracy against the worst leak of any target, where that is known
//	silos.svg, .pdf     leakage per silo, if there are attacks
//	roc.svg, .pdf       ROC curves, if the attacks have any
//
// Two cells with the same settings and the same seed are an error.
func Write(dir string, s Study) error {
	a, err := analyse(s)
	if err != nil {
		return err
	}
	figures := map[string]figure{"tradeoff": a.tradeoff(), "frontier": a.frontier(), "silos": a.leakage(), "roc": a.curves()}
	for name, f := range figures {
		save := f.save
		if len(f.panels) == 0 {
			save = removeFigure
		}
		if err := save(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for name, render := range map[string]func(io.Writer) error{
		"table.csv": a.writeTable, "table.json": a.writeJSON, "table.tex": a.writeLaTeX,
		"attacks.csv": a.writeAttacks, "ranks.csv": a.writeRanks,
	} {
		if err := writeFile(filepath.Join(dir, name), render); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(dir, "report.html"), func(w io.Writer) error { return a.writePage(w, figures) })
}

// removeFigure keeps an earlier report's figure from passing for this one's.
func removeFigure(pathWithoutExtension string) error {
	for _, extension := range []string{".svg", ".pdf"} {
		if err := os.Remove(pathWithoutExtension + extension); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func writeFile(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	err := render(&content)
	if err == nil {
		err = maybe.WriteFile(path, content.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing %q: %w", path, err)
	}
	return nil
}
