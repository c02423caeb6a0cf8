package main

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"
)

// The scripts ask the binary what may follow the words so far, and offer files if it names nothing.
// They pass on no flag, since after a bare -- the parser would run the command.
const (
	bashCompletion = `_fedpriv() {
  local current=${COMP_WORDS[COMP_CWORD]} word asked=()
  for word in "${COMP_WORDS[@]:0:$COMP_CWORD}"; do
    [[ $word == -* && $current != -* ]] && return
    [[ $word == -* ]] && break
    asked+=("$word")
  done
  [[ $current == -* ]] && asked+=(-)
  COMPREPLY=($(compgen -W "$("${asked[@]}" --generate-bash-completion 2>/dev/null)" -- "$current"))
}
complete -o default -F _fedpriv fedpriv
`
	zshCompletion = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print a script that completes commands and flags",
		Description: `Example: eval "$(fedpriv completion bash)"`,
		Args:        true,
		ArgsUsage:   "bash|zsh|fish",
		Action: func(c *cli.Context) error {
			fish, err := c.App.ToFishCompletion()
			if err != nil {
				return err
			}
			script := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fish}[c.Args().First()]
			if script == "" || c.NArg() > 1 {
				return wrongUsage(c, errors.New("name one shell: bash, zsh or fish"), true)
			}
			_, err = io.WriteString(c.App.Writer, script)
			return err
		},
	}
}
