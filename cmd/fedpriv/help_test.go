package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/urfave/cli/v2"
)

func TestEveryCommandHasAnExampleOfItsOwnFlags(t *testing.T) {
	var check func(path string, commands []*cli.Command)
	check = func(path string, commands []*cli.Command) {
		for _, command := range commands {
			name := path + " " + command.Name
			if check(name, command.Subcommands); command.Subcommands != nil {
				continue
			}
			_, example, _ := strings.Cut(command.Description, "Example: ")
			assert.Contains(t, example, name)
			var flags []string
			for _, flag := range command.Flags {
				flags = append(flags, "--"+flag.Names()[0])
			}
			for word := range strings.FieldsSeq(example) {
				if strings.HasPrefix(word, "--") {
					assert.Contains(t, flags, word, name)
				}
			}
		}
	}
	check("fedpriv", newApp().Commands)
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	for line, want := range map[string]string{
		"fedpriv au":                       "audit",
		"fedpriv data sp":                  "split",
		"fedpriv audit --run x --max-a":    "--max-auc",
		"fedpriv demo -- --ou":             "--out",
		"fedpriv train --graph some-file-": "",
	} {
		out, err := exec.Command("bash", "-c",
			`eval "$(fedpriv completion bash)"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _fedpriv; printf %s "${COMPREPLY[*]}"`, "bash", line).Output()
		require.NoError(t, err, line)
		assert.Equal(t, want, string(out), line)
	}
}
