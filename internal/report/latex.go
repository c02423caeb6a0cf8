package report

import (
	"io"
	"slices"
	"strings"

	"github.com/fedpriv/fedpriv/internal/printable"
)

// tex escapes text. Brackets and stars are braced because they would be read as
// arguments at the start of a row, and hyphens are kept from joining into dashes.
var tex = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`,
	`|`, `\textbar{}`, `"`, `\texttt{"}`, "`", `\textasciigrave{}`, `[`, `{[}`, `*`, `{*}`, `--`, `-{}-{}`,
	`σ`, `$\sigma$`, `ε`, `$\varepsilon$`, `δ`, `$\delta$`, `≤`, `$\leq$`, `≥`, `$\geq$`,
	`±`, `$\pm$`, `†`, `$^\dagger$`, `‡`, `$^\ddagger$`, `·`, `$\cdot$`, `−`, `$-$`, `–`, `--`,
)

func texEscape(text string) string { return tex.Replace(printable.Text(text)) }

// writeLaTeX writes the main table and the frontier's as floats, ready for \input.
func (a *analysis) writeLaTeX(w io.Writer) error {
	text := `% Needs \usepackage{booktabs,graphicx}.` + "\n" + a.mainTable().float(a.Title, a.footnotes())
	if a.weighed() {
		text += a.frontierTable().float("The worst leak of any target", slices.Concat(a.labelNotes(), a.frontierNotes(), a.choice.Verdict))
	}
	_, err := io.WriteString(w, text)
	return err
}

func (t table) float(caption string, notes []string) string {
	line := func(entries []entry) string {
		return "    " + strings.Join(each(entries, func(e entry) string {
			if e.Margin == "" {
				return texEscape(e.Text)
			}
			return texEscape(e.Text) + `\,{\scriptsize ` + texEscape(e.Margin) + `}`
		}), " & ") + ` \\` + "\n"
	}
	return `\begin{table*}
  \centering\small
  \caption{` + texEscape(caption) + `}
  \smallskip
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
  \begin{tabular}{` + strings.Repeat("l", len(t.Head)) + `}
    \toprule
` + line(t.Head) + `    \midrule
` + strings.Join(each(t.Body, line), "") + `    \bottomrule
  \end{tabular}}\par\smallskip
  \parbox{\linewidth}{\footnotesize ` + texEscape(strings.Join(notes, " ")) + `}
\end{table*}
`
}
