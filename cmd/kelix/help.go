package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandGroup is the commands for one thing that the owner does.
type commandGroup struct {
	title    string
	commands []*cli.Command
}

// commandGroups has every command, in the order of the help and of the reference.
func commandGroups() []commandGroup {
	return []commandGroup{
		{"Every day", []*cli.Command{
			initCommand(), addCommand(), loopCommand(), statusCommand(), reportCommand(), logCommand(),
		}},
		{"Plan the work", []*cli.Command{
			startCommand(), planCommand(), discussCommand(), researchCommand(), importCommand(), phaseCommand(), lintCommand(), wavesCommand(),
		}},
		{"Decide and repair", []*cli.Command{
			approveCommand(), rejectCommand(), answerCommand(), reopenCommand(), undoCommand(), verifyCommand(), debugCommand(),
		}},
		{"Check and deliver", []*cli.Command{
			gateCommand(), proveCommand(), acceptCommand(), prCommand(), milestoneCommand(),
		}},
		{"Control the runs", []*cli.Command{
			quickCommand(), cronCommand(), stopCommand(), resumeCommand(), workerCommand(),
		}},
		{"Follow and steer", []*cli.Command{
			watchCommand(), serveCommand(), notifyCommand(), chatCommand(), statuslineCommand(), mcpCommand(),
		}},
		{"Set up", []*cli.Command{
			configCommand(), doctorCommand(), completionCommand(), versionCommand(),
		}},
	}
}

// helpTemplate is the library's, with the commands in groups. The library's own
// categories come in alphabetical order, and add a line to each command's help.
func helpTemplate(groups []commandGroup) string {
	const row = "\n     %-12s%s" // a tab would align each group by itself
	var lists []string
	for _, group := range groups {
		list := "\n   " + group.title + ":"
		for _, command := range group.commands {
			list += fmt.Sprintf(row, strings.Join(command.Names(), ", "), command.Usage)
		}
		lists = append(lists, list)
	}
	// The library adds this command when it starts.
	help := fmt.Sprintf(row, "help, h", "show this list, or the help of one command")
	return strings.Replace(cli.AppHelpTemplate, `{{template "visibleCommandCategoryTemplate" .}}`, strings.Join(lists, "\n")+help, 1)
}
