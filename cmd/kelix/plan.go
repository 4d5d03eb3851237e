package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kelix/loop"
	"kelix/loop/fault"
	"kelix/planning"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "have an agent turn a goal into phases, requirements and tasks",
		ArgsUsage: "[GOAL]",
		Description: describe("The planner may only add to the plan. Its tasks arrive as proposed, and run once you\napprove them. If three tries give no sound plan, nothing changes and it exits 3.",
			`kelix plan "visitors can pay by card"`, "kelix plan --from docs/prd.md", "kelix plan --phase P2", "kelix plan --gaps"),
		Flags: targetFlags(
			&cli.StringFlag{Name: "from", Usage: "take the goal from `FILE`, or with - from stdin"},
			&cli.StringFlag{Name: "phase", Usage: "plan the tasks of the phase `ID`"},
			boolFlag("gaps", "plan tasks for the requirements that have none"),
		),
		Action: runPlan,
	}
}

func runPlan(c *cli.Context) (err error) {
	request := loop.Request{Goal: argumentText(c.Args().Slice()), Phase: c.String("phase")}
	asked := []bool{request.Goal != "" || c.String("from") != "", request.Phase != "", c.Bool("gaps")}
	if len(slices.DeleteFunc(asked, func(is bool) bool { return !is })) != 1 {
		return misuse(c, "plan takes one of a goal, --from FILE, --phase ID and --gaps")
	}
	if c.String("from") != "" {
		document, err := readGoal(pathArgument(c, c.String("from")))
		if err != nil {
			return err
		}
		request.Goal = strings.TrimSpace(request.Goal + "\n\n" + document)
	}
	planned, err := plan(c, request)
	if err != nil || len(planned.Tasks) == 0 {
		return err
	}
	next := "kelix loop"
	if waiting := awaitingApproval(planned); len(waiting) > 0 {
		next = approveCommandLine(planned.Plan, waiting)
	}
	stdout.Say("Next: %s%s", next, targetText(c))
	return nil
}

// approveCommandLine returns the command that approves these tasks and no others.
func approveCommandLine(plan *planning.Plan, ids []string) string {
	if len(ids) == len(plan.Unapproved()) {
		return "kelix approve --all"
	}
	return planning.Command("approve", ids...)
}

func plan(c *cli.Context, request loop.Request) (loop.Planned, error) {
	planned, err := runWithProgress(c, loop.Plan, request)
	if err == nil {
		stdout.Planned(planned)
	}
	return planned, err
}

func awaitingApproval(planned loop.Planned) []string {
	return slices.DeleteFunc(slices.Clone(planned.Tasks), func(id string) bool { return planned.Plan.Task(id).State != planning.Proposed })
}

func readGoal(name string) (goal string, err error) {
	const largest = 1 << 20
	refuse := func(cause, hint string) (string, error) { return "", fault.New(fault.Setup, name+": "+cause, hint) }
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return refuse(errors.Unwrap(err).Error(), "give --from the path of a text file")
		}
		defer file.Close()
	}
	// The decoder follows a byte order mark, and otherwise takes UTF-8.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largest+1))
	switch goal = strings.TrimSpace(string(data)); {
	case err != nil:
		return refuse(err.Error(), "give --from the path of a text file")
	case strings.Contains(goal, "\x00") || strings.HasPrefix(goal, "%PDF-"):
		return refuse("this is not a text file", "save it as Markdown or plain text")
	case len(data) > largest:
		return refuse("the file is over 1 MB", "plan one part of it at a time")
	case goal == "":
		return refuse("the file is empty", "write down what you want")
	}
	return goal, nil
}
