package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fedpriv/fedpriv/kge"
)

var (
	commandInHelp = regexp.MustCompile(`(?m)^   ([a-z]+)  +\S`)
	flagInHelp    = regexp.MustCompile(`(?m)^   --([a-z0-9-]+) value .*?(?:\(default: "?(.*?)"?\))?$`)
	choicesInText = regexp.MustCompile(`is "\?"; choose one of (.*)`)
	nameInList    = regexp.MustCompile(`([a-z]+)(?:,| \(built in\))`)
)

// The binary itself is asked what it has, so that nothing new can go untimed.
func TestTheTablesCoverTheBinary(t *testing.T) {
	b := newBench(options{}, t.TempDir(), nil)
	require.NoError(t, b.build(t.Context()))
	say := func(line string) string {
		child := exec.CommandContext(t.Context(), filepath.Join(b.dir, "fedpriv"), strings.Fields(line)...)
		child.Dir = b.dir
		output, _ := child.CombinedOutput() // The refusals are what is read.
		return string(output)
	}

	t.Run("commands", func(t *testing.T) {
		found := leafCommands(say, "")
		require.Subset(t, found, []string{"train", "certs sign"})
		for _, command := range found {
			assert.True(t, isTimed(command, ""), "no job runs %q", command)
		}
	})

	t.Run("choices", func(t *testing.T) {
		var found []string
		for command, required := range map[string]string{"train": "", "attack": "", "dp epsilon": "--noise-multiplier 1 --delta 1e-5"} {
			for _, flag := range flagInHelp.FindAllStringSubmatch(say(command+" --help"), -1) {
				help, name, byDefault := flag[0], flag[1], flag[2]
				var choices []string
				if refusal := choicesInText.FindStringSubmatch(say(command + " " + required + " --" + name + " ?")); refusal != nil {
					choices = strings.Split(refusal[1], ", ")
				} else if name == "encoder" { // It takes any name, so only its help lists those built in.
					for _, listed := range nameInList.FindAllStringSubmatch(strings.ReplaceAll(help, "families,", ""), -1) {
						choices = append(choices, listed[1])
					}
				}
				for _, choice := range choices {
					setting := "--" + name + " " + choice
					found = append(found, setting)
					assert.True(t, choice == byDefault || isTimed(command, setting), "no job runs %s %s", command, setting)
				}
			}
		}
		assert.Subset(t, found, []string{
			"--kge rotate", "--encoder roberta", "--encoder ngram", "--ranker anchor", "--union ckks", "--fusion mean",
			"--exchange dense", "--dp sgd", "--target scores", "--accountant rdp",
		}, "the test no longer finds the choices")
	})
}

func leafCommands(say func(string) string, command string) []string {
	_, listing, branches := strings.Cut(say(command+" --help"), "COMMANDS:")
	if !branches {
		return []string{strings.TrimSpace(command)}
	}
	var leaves []string
	for _, match := range commandInHelp.FindAllStringSubmatch(listing, -1) {
		leaves = append(leaves, leafCommands(say, command+" "+match[1])...)
	}
	return leaves
}

func isTimed(command, setting string) bool {
	var lines []string
	for _, t := range tables {
		if g, isGroup := t.(group); isGroup {
			for _, j := range g.jobs {
				lines = append(append(lines, j.line), j.beside...)
			}
		}
	}
	return slices.ContainsFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "fedpriv "+command+" ") && strings.Contains(line+" ", setting+" ")
	})
}

func TestEveryModelMeetsItsPeers(t *testing.T) {
	assert.ElementsMatch(t, kge.Models(), models.subjects)
}
