// Package prompt writes what an agent is shown.
package prompt

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"kelix/loop/ledger"
	"kelix/markdown/lazy"
	"kelix/planning"
)

// ResultFile is where an agent may leave its result, from its working directory.
const ResultFile = planning.Folder + "/result.json"

const (
	// smallPrompt is the size that a small task's prompt stays within.
	smallPrompt = 4096
	// This much is shown of a failure and of a diagnosis, however large the rest is.
	leastOutput = 500
	leastAdvice = 200
)

// rulesEnd follows the working rules in every embedded template.
const rulesEnd = "{{.State}}"

//go:embed templates
var templates embed.FS

// Render writes a prompt, by the owner's template if there is one.
func Render(name Name, override string, input Input) (string, *planning.Problem) {
	tmpl, err := load(name, override)
	if err != nil {
		return "", templateProblem(name, err)
	}
	input.ResultFile = ResultFile
	input.State, input.Context = strings.TrimSpace(input.State), strings.TrimSpace(strings.TrimPrefix(input.Context, "\ufeff"))
	text, err := execute(tmpl, input)
	if err == nil && name == Executor && len(text) > smallPrompt {
		text, err = shrinkToFit(tmpl, input, text)
	}
	if err != nil {
		return "", templateProblem(name, err)
	}
	return text, nil
}

// shrinkToFit brings a small task's prompt within its bound, by giving up first what
// is least missed. A task that is not a small one is shown it all.
func shrinkToFit(tmpl *template.Template, input Input, whole string) (text string, err error) {
	text = whole
	cut := func(part string, least int) string {
		return Excerpt(part, max(least, len(part)-(len(text)-smallPrompt)))
	}
	cutNotes := func(least int) {
		input.Research = slices.Clone(input.Research)
		over := len(text) - smallPrompt
		for i, note := range slices.Backward(input.Research) {
			if input.Research[i].Text = ""; least > 0 {
				input.Research[i].Text = Excerpt(note.Text, max(least, len(note.Text)-over))
			}
			over -= len(note.Text) - len(input.Research[i].Text)
		}
	}
	var failure Failure
	if input.Failure != nil {
		failure = *input.Failure
		input.Failure = &failure
	} else if input.RedTip != nil { // whose output is shown only then
		failure = *input.RedTip
		input.RedTip = &failure
	}
	cutOutput := func(least int) {
		if !failure.IsOwners {
			failure.Output = cut(failure.Output, least)
		}
	}
	for _, giveUp := range []func(){
		func() { cutNotes(leastAdvice) },
		func() { cutOutput(leastOutput) },
		func() { input.State, _, _ = strings.Cut(input.State, "\n- blockers:") },
		func() { cutNotes(0) },
		func() { failure.Summary = cut(failure.Summary, leastAdvice) },
		func() {
			if input.Debugged != nil {
				input.Debugged = &ledger.Diagnosis{Diagnosis: cut(input.Debugged.Diagnosis, leastAdvice), Guidance: input.Debugged.Guidance}
			}
		},
		func() { input.Lessons = input.Lessons[:min(1, len(input.Lessons))] },
		func() { input.Lessons = nil },
		func() {
			if input.Debugged != nil {
				input.Debugged = &ledger.Diagnosis{Diagnosis: input.Debugged.Diagnosis, Guidance: cut(input.Debugged.Guidance, leastAdvice)}
			}
		},
		func() { input.Research, failure.Summary = nil, "" },
		func() { cutOutput(leastAdvice) },
	} {
		giveUp()
		if text, err = execute(tmpl, input); err != nil || len(text) <= smallPrompt {
			return text, err
		}
	}
	return whole, nil
}

// Lint returns what is wrong with the owner's template, if anything.
func Lint(name Name, override string) *planning.Problem {
	_, problem := Render(name, override, sampleInput)
	return problem
}

func load(name Name, override string) (*template.Template, error) {
	embedded, err := templates.ReadFile("templates/" + string(name) + ".md")
	if err != nil {
		return nil, err
	}
	source := string(embedded)
	override = strings.TrimPrefix(override, "\ufeff")
	if strings.Contains(override, "{{") {
		source = override
	} else if strings.TrimSpace(override) != "" {
		// Plain text replaces the rules alone: an agent is nothing without its task.
		_, rest, _ := strings.Cut(source, rulesEnd)
		source = strings.TrimSpace(override) + "\n\n" + rulesEnd + rest
	}
	return template.New(string(name)).Parse(source)
}

func execute(tmpl *template.Template, input Input) (string, error) {
	var out strings.Builder
	err := tmpl.Execute(&out, input)
	return validText(out.String()), err
}

func validText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}

var templateError = lazy.Regexp(`^template: \w+:(\d+)(?::\d+)?: (.*)`)

func templateProblem(name Name, err error) *planning.Problem {
	problem := &planning.Problem{
		File: planning.Path(name.File()), Cause: err.Error(),
		Hint: "a template may use {{.State}}, {{.Context}}, {{.Task.ID}}, {{.Task.Title}}, {{.Task.Notes}}, {{.Requirements}}, {{.Checks}}, {{.Goal}}, {{.Phases}}, {{.Research}} and {{.Failure}}",
	}
	if m := templateError().FindStringSubmatch(err.Error()); m != nil {
		problem.Line, _ = strconv.Atoi(m[1]) // the pattern allows only digits
		problem.Cause = m[2]
	}
	return problem
}
