package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"
)

// TestReference holds the command reference and the man page to the code.
func TestReference(t *testing.T) {
	const notice = "make docs writes this from the code."
	app := newApp()
	shared := append(targetFlags(), pathFlag())
	body := "Every command takes `--path`. A command that shows `[TARGET]` also takes the other three of these flags.\n\n" + flagList(shared)
	for _, group := range commandGroups() {
		body += "\n## " + group.title + "\n"
		for _, command := range group.commands {
			body += commandSection(app.Command(command.Name), shared)
		}
	}
	manual := fmt.Sprintf("kelix 1\n=======\n\n# NAME\n\nkelix - %s\n\n# SYNOPSIS\n\n%s\n\n# DESCRIPTION\n\n%s\n# COMMANDS\n\n%s\n# EXIT STATUS\n\n%s",
		app.Usage, app.UsageText, withExample(app.Description), regexp.MustCompile(`(?m)^## .*`).ReplaceAllStringFunc(body, strings.ToUpper), exitCodes(t))
	for file, want := range map[string]string{
		"reference/commands.md": "# Command reference\n\n<!-- " + notice + " -->\n" + body,
		"kelix.1":               `.\" ` + notice + "\n" + string(md2man.Render([]byte(manual))),
	} {
		file = "../../docs/" + file
		if os.Getenv("UPDATE_DOCS") != "" {
			writeFile(t, file, want)
		}
		got, err := os.ReadFile(file)
		must(t, err)
		if diff := cmp.Diff(string(got), want); diff != "" {
			t.Errorf("%s is out of date; run make docs\n%s", file, diff)
		}
	}
}

func commandSection(command *cli.Command, shared []cli.Flag) string {
	own := slices.DeleteFunc(command.VisibleFlags(), func(flag cli.Flag) bool {
		return slices.ContainsFunc(shared, func(other cli.Flag) bool { return other.String() == flag.String() })
	})
	usage := "kelix " + command.Name
	if len(command.VisibleFlags())-len(own) == len(shared) {
		usage += " [TARGET]"
	}
	section := fmt.Sprintf("\n### %s\n\n`%s`: %s.\n\n%s", strings.Join(command.Names(), ", "), strings.TrimSpace(usage+" "+command.ArgsUsage), command.Usage, withExample(command.Description))
	if len(own) > 0 {
		section += "\n" + flagList(own)
	}
	return section
}

func withExample(description string) string {
	text, examples, _ := strings.Cut(description, "\n\nExample:\n  ")
	return strings.NewReplacer("<", `\<`, "*", `\*`).Replace(text) + "\n\n```sh\n" + strings.ReplaceAll(examples, "\n  ", "\n") + "\n```\n"
}

func flagList(flags []cli.Flag) (list string) {
	for _, flag := range flags {
		names, usage, _ := strings.Cut(flag.String(), "\t")
		list += fmt.Sprintf("- `%s`: %s\n", names, usage)
	}
	return list
}

// exitCodes lists the rows of the manual's table of them.
func exitCodes(t *testing.T) (list string) {
	page, err := os.ReadFile("../../docs/reference/cli.md")
	must(t, err)
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(line, "|"); len(cells) == 4 && strings.Trim(cells[1], " ,0123456789") == "" {
			list += fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace(cells[1]), strings.TrimSpace(cells[2]))
		}
	}
	return list
}
