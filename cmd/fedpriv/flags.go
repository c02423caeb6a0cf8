package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fedpriv/fedpriv/benchmarks/study"
)

// A choiceFlag gathers the values of one setting as text, for package study to resolve.
type choiceFlag struct {
	name     string
	isSwitch bool
	choices  study.Choices
}

func (f *choiceFlag) Set(text string) error { f.choices.Add(f.name, text); return nil }
func (f *choiceFlag) String() string        { return "" }

// IsBoolFlag lets a switch stand without a value.
func (f *choiceFlag) IsBoolFlag() bool { return f.isSwitch }

// A switchFlag is shown in the help without a value.
type switchFlag struct{ *cli.GenericFlag }

func (f switchFlag) TakesValue() bool { return false }
func (f switchFlag) String() string   { return cli.FlagStringer(f) }

// settingFlags are a command's flags for settings, and what the user gave them.
type settingFlags struct {
	flags []cli.Flag
	given study.Choices
}

// newSettingFlags makes --config, and a flag for each setting that keep accepts.
func newSettingFlags(keep func(name string, isData bool) bool) *settingFlags {
	s := &settingFlags{given: study.Choices{}}
	s.flags = []cli.Flag{&cli.StringFlag{Name: "config", Usage: "YAML `FILE` of settings, which flags override"}}
	defaults := study.DefaultSettings()
	data := study.Fields(&defaults.Data)
	preset := study.Field{Name: "preset", Help: "paper (the authors' settings) or hardened (our best under a guarantee); all others override it"}
	for _, field := range append(study.Fields(&defaults), preset) {
		isData := slices.ContainsFunc(data, func(d study.Field) bool { return d.Name == field.Name })
		if !keep(field.Name, isData) {
			continue
		}
		flag := &cli.GenericFlag{
			Name: field.Name, Usage: field.Help, Category: "SETTINGS", DefaultText: field.String(),
			Value: &choiceFlag{field.Name, field.IsSwitch(), s.given},
		}
		if isData {
			flag.Category = "DATA"
		}
		if field.IsSwitch() {
			s.flags = append(s.flags, switchFlag{flag})
		} else {
			s.flags = append(s.flags, flag)
		}
	}
	return s
}

func everySetting(string, bool) bool { return true }

// choices returns the flags' values over those of the config file.
func (s *settingFlags) choices(c *cli.Context) (study.Choices, error) {
	if !c.IsSet("config") {
		return s.given, nil
	}
	config, err := study.ReadConfig(c.String("config"))
	return s.given.Over(config), err
}

func (s *settingFlags) settings(c *cli.Context) (study.Settings, error) {
	choices, err := s.choices(c)
	if err != nil {
		return study.Settings{}, err
	}
	return choices.One()
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print one JSON object on standard output", DisableDefaultText: true}
}

func outFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "`DIR` to write", DefaultText: "a new folder under ./" + study.RunsFolder}
}

func outFolder(c *cli.Context) string {
	return cmp.Or(c.String("out"), study.NewFolder(c.Command.Name))
}

func runFlag() cli.Flag {
	return &cli.StringFlag{Name: "run", Usage: "the run's `DIR`", DefaultText: "the newest under ./" + study.RunsFolder}
}

// openRun opens the run that --run names, or the newest, and says which.
func openRun(c *cli.Context) (*study.Run, error) {
	dir := c.String("run")
	if dir == "" {
		if c.IsSet("run") { // an unset shell variable must not have another run judged
			return nil, wrongUsage(c, errors.New("--run is empty"), true)
		}
		var err error
		if dir, err = study.NewestRun(); err != nil {
			return nil, err
		}
		say(c.App.ErrWriter, "Using the newest run, %s.", dir)
	}
	return study.OpenRun(dir)
}

// arguments returns a command's arguments, and takes in any flags that stand
// between or after them, where the parser had stopped looking.
func arguments(c *cli.Context) ([]string, error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, f := range c.Command.Flags {
		if err := f.Apply(set); err != nil {
			return nil, err
		}
	}
	var args []string
	for rest := c.Args().Slice(); len(rest) > 0; rest = set.Args() {
		args = append(args, rest[0])
		if err := set.Parse(rest[1:]); err != nil {
			return nil, wrongUsage(c, err, true)
		}
	}
	var err error
	set.Visit(func(f *flag.Flag) { err = errors.Join(err, c.Set(f.Name, f.Value.String())) })
	return args, err
}

// needFlags refuses a command line that lacks one of the flags.
func needFlags(c *cli.Context, names ...string) error {
	for _, name := range names {
		if !c.IsSet(name) {
			return wrongUsage(c, fmt.Errorf("give --%s", name), true)
		}
	}
	return nil
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}
