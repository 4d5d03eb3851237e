package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/adapters/agent"
	"kelix/adapters/terminal"
	"kelix/loop/fault"
	"kelix/planning"
)

var (
	stdout = terminal.NewScreen(output.forScreen()).Scrubbing(scrub)
	stderr = terminal.NewScreen(os.Stderr).Scrubbing(scrub)
)

type app struct{ *cli.App }

func newApp() app {
	groups := commandGroups()
	var commands []*cli.Command
	for _, group := range groups {
		commands = append(commands, group.commands...)
	}
	for _, command := range commands {
		command.Flags = append(command.Flags, pathFlag())
		command.HideHelpCommand, command.OnUsageError = true, usageError
	}
	return app{&cli.App{
		Name:      "kelix",
		Usage:     "run coding agents on a plan, and land only what passes the checks",
		UsageText: "kelix [-C DIR] COMMAND [options]",
		Description: describe("Write tasks in .kelix/backlog.md. For each one, kelix starts a fresh agent, runs the\nproject's checks itself, and lands the work with a receipt only if they pass.",
			"kelix init", `kelix add "show the cart total"`, "kelix loop"),
		Version:               versionText(),
		Flags:                 []cli.Flag{pathFlag()},
		Commands:              commands,
		CustomAppHelpTemplate: helpTemplate(groups),
		Writer:                output,
		Action:                noCommand,
		OnUsageError:          usageError,
		ExitErrHandler:        func(*cli.Context, error) {}, // exitCode decides
	}}
}

func (a app) run(args []string) error { return a.Run(a.flagsFirst(args)) }

// flagsFirst moves a command's flags before its arguments, where the flag
// parser needs them.
func (a app) flagsFirst(args []string) []string {
	at := 1
	for at < len(args) && strings.HasPrefix(args[at], "-") {
		at += 1 + valuesOf(a.Flags, args[at])
	}
	if at >= len(args) || a.Command(args[at]) == nil {
		return args
	}
	var flags, rest []string
	for i := at + 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			rest, i = append(rest, args[i+1:]...), len(args)
		case args[at] == "config" && len(rest) == 2: // the value, as in "set agent.args --yes"
			rest = append(rest, arg)
		case strings.HasPrefix(arg, "-") && !strings.Contains(strings.Split(arg, "=")[0], " ") && arg != "-":
			end := i + 1 + valuesOf(a.Command(args[at]).Flags, arg)
			if end > len(args) {
				return append(args[:at+1:at+1], arg) // for the parser to say what it lacks
			}
			flags, i = append(flags, args[i:end]...), end-1
		default:
			rest = append(rest, arg)
		}
	}
	return slices.Concat(args[:at+1], flags, []string{"--"}, rest)
}

// valuesOf returns how many of the following arguments belong to a flag.
func valuesOf(flags []cli.Flag, arg string) int {
	for _, flag := range flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok && described.TakesValue() && slices.Contains(flag.Names(), strings.TrimLeft(arg, "-")) {
			return 1
		}
	}
	return 0
}

func noCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	var names []string
	for _, command := range c.App.Commands {
		names = append(names, command.Name)
	}
	return fault.New(fault.Setup, fmt.Sprintf("unknown command %q", c.Args().First()), planning.Suggest(c.Args().First(), names, "see kelix help"))
}

func usageError(c *cli.Context, err error, _ bool) error { return misuse(c, err.Error()) }

func misuse(c *cli.Context, cause string) error {
	return fault.New(fault.Setup, cause, "see "+c.Command.HelpName+" --help")
}

// noArguments is for the commands that take only flags.
func noArguments(c *cli.Context) error {
	if c.Args().Present() {
		return misuse(c, fmt.Sprintf("%s takes no argument, but got %q", c.Command.Name, c.Args().First()))
	}
	return nil
}

// argumentText joins the arguments, for text that was typed without quotes.
func argumentText(args []string) string { return strings.TrimSpace(strings.Join(args, " ")) }

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// ownerOnly refuses to vouch or to approve for an agent.
func ownerOnly(c *cli.Context) error {
	if os.Getenv(agent.RoleVariable) == "" {
		return nil
	}
	return fault.New(fault.Setup, fmt.Sprintf("only the owner can use %s, and %s says that this is an agent", c.Command.HelpName, agent.RoleVariable), "finish the task; the runner checks it")
}

func describe(text string, examples ...string) string {
	return text + "\n\nExample:\n  " + strings.Join(examples, "\n  ")
}
