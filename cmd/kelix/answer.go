package main

import (
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"kelix/loop/fault"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
)

// fromInput stands for a text that is to be read from standard input.
const fromInput = "-"

func answerCommand() *cli.Command {
	return &cli.Command{
		Name:      "answer",
		Usage:     "answer an agent's question",
		ArgsUsage: "ID TEXT",
		Description: describe("Adds an answer: note to a blocked task and makes it ready, as typing that note does. The\ntext may have several lines. A TEXT of - is read from standard input.",
			`kelix answer T2 "prices include tax"`, "kelix answer T2 - < answer.txt"),
		Flags:  targetFlags(&cli.StringFlag{Name: "revision", Usage: "refuse unless the task is still at `REVISION`, as status --json gives it"}),
		Before: ownerOnly,
		Action: withProject(runAnswer),
	}
}

func runAnswer(c *cli.Context, p *project.Project) error {
	revision := c.String("revision")
	if revision == "" && argumentText(c.Args().Tail()) == fromInput { // the question may be replaced while the owner types
		task, err := overview.TaskOf(p, c.Args().First())
		if err != nil {
			return err
		}
		if revision = task.Revision; task.Question != "" {
			stderr.Say("%s asks: %s", task.ID, task.Question)
		}
	}
	answer, err := ownersWords(c)
	if err != nil {
		return err
	}
	if answer == "" {
		return misuse(c, "answer needs a task's ID and your answer")
	}
	id, err := steer.AnswerAt(p, c.Args().First(), revision, answer)
	if err == nil {
		stdout.Say("Answered %s.\nNext: kelix loop%s", id, targetText(c))
	}
	return err
}

// ownersWords returns the text that follows a task's ID.
func ownersWords(c *cli.Context) (string, error) {
	const longest = 64 << 10
	if text := argumentText(c.Args().Tail()); text != fromInput {
		return text, nil
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, longest+1))
	if len(text) > longest {
		return "", fault.New(fault.Setup, "standard input has more than 64 KB", "commit the text as a file, and name that")
	}
	return strings.TrimSpace(string(text)), err
}
