package report

import (
	"io"
	"strings"
)

// tex escapes text. Brackets and stars are braced because they would be read as
// arguments at the start of a row, and hyphens are kept from joining into dashes.
var tex = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`,
	`|`, `\textbar{}`, `"`, `\texttt{"}`, "`", `\textasciigrave{}`, `[`, `{[}`, `*`, `{*}`, `--`, `-{}-{}`,
	`σ`, `$\sigma$`, `ε`, `$\varepsilon$`, `δ`, `$\delta$`, `≤`, `$\leq$`, `≥`, `$\geq$`,
	`±`, `$\pm$`, `†`, `$^\dagger$`, `–`, `--`,
)

func texEscape(text string) string { return tex.Replace(Plain(text)) }

// writeLaTeX writes the main table as a float, ready for \input.
func (a *analysis) writeLaTeX(w io.Writer) error {
	t := a.mainTable()
	line := func(entries []entry) string {
		return "    " + strings.Join(each(entries, func(e entry) string {
			if e.Margin == "" {
				return texEscape(e.Text)
			}
			return texEscape(e.Text) + `\,{\scriptsize ` + texEscape(e.Margin) + `}`
		}), " & ") + ` \\` + "\n"
	}
	_, err := io.WriteString(w, `% Needs \usepackage{booktabs,graphicx}.
\begin{table*}
  \centering\small
  \caption{`+texEscape(a.Title)+`}
  \smallskip
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
  \begin{tabular}{`+strings.Repeat("l", len(t.Head))+`}
    \toprule
`+line(t.Head)+`    \midrule
`+strings.Join(each(t.Body, line), "")+`    \bottomrule
  \end{tabular}}\par\smallskip
  \parbox{\linewidth}{\footnotesize `+texEscape(strings.Join(a.footnotes(), " "))+`}
\end{table*}
`)
	return err
}
