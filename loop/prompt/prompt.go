// Package prompt writes what an agent is shown.
package prompt

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"kelix/loop/config"
	"kelix/planning"
)

// ResultFile is where an agent may leave its result, from its working directory.
const ResultFile = planning.Folder + "/result.json"

const (
	// smallPrompt is the size that a small task's prompt stays within.
	smallPrompt = 4096
	// leastOutput is shown of a failure however large the rest is.
	leastOutput = 800
	largeOutput = 4000
)

// rulesEnd follows the working rules in every embedded template.
const rulesEnd = "{{.State}}"

//go:embed templates
var templates embed.FS

// Input is what a template can show.
type Input struct {
	Checks       []string
	Protected    string
	Allowed      string
	ResultFile   string
	State        string
	Context      string
	Task         planning.Task
	Requirements []planning.Requirement
	Failure      *Failure
}

// Failure is how the last attempt ended.
type Failure struct {
	Reason  string
	Output  string
	Resumed bool // its changes are in the worktree
}

// File names the owner's template for a role, from the plan's folder.
func File(role config.Role) string { return "prompts/" + string(role) + ".md" }

// Render writes a role's prompt, by the owner's template if there is one.
func Render(role config.Role, override string, input Input) (string, *planning.Problem) {
	tmpl, err := load(role, override)
	if err != nil {
		return "", templateProblem(role, err)
	}
	input.ResultFile = ResultFile
	input.State, input.Context = strings.TrimSpace(input.State), strings.TrimSpace(strings.TrimPrefix(input.Context, "\ufeff"))
	text, err := execute(tmpl, input)
	if err == nil && input.Failure != nil && len(text) > smallPrompt {
		failure := *input.Failure
		room := len(failure.Output) - (len(text) - smallPrompt)
		if room < leastOutput {
			room = largeOutput // the task is not a small one
		}
		failure.Output, input.Failure = Excerpt(failure.Output, room), &failure
		text, err = execute(tmpl, input)
	}
	if err != nil {
		return "", templateProblem(role, err)
	}
	return text, nil
}

// Lint returns what is wrong with the owner's template for a role, if anything.
func Lint(role config.Role, override string) *planning.Problem {
	_, problem := Render(role, override, Input{Requirements: []planning.Requirement{{}}, Failure: &Failure{}})
	return problem
}

func load(role config.Role, override string) (*template.Template, error) {
	embedded, err := templates.ReadFile("templates/" + string(role) + ".md")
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
	return template.New(string(role)).Parse(source)
}

func execute(tmpl *template.Template, input Input) (string, error) {
	var out strings.Builder
	err := tmpl.Execute(&out, input)
	return readable(out.String()), err
}

func readable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}

var templateError = regexp.MustCompile(`^template: \w+:(\d+)(?::\d+)?: (.*)`)

func templateProblem(role config.Role, err error) *planning.Problem {
	problem := &planning.Problem{
		File: planning.Path(File(role)), Cause: err.Error(),
		Hint: "a template may use {{.State}}, {{.Context}}, {{.Task.ID}}, {{.Task.Title}}, {{.Task.Notes}}, {{.Requirements}}, {{.Checks}} and {{.Failure}}",
	}
	if m := templateError.FindStringSubmatch(err.Error()); m != nil {
		problem.Line, _ = strconv.Atoi(m[1]) // the pattern allows only digits
		problem.Cause = m[2]
	}
	return problem
}

// Excerpt cuts a program's output to at most limit bytes. It keeps the start,
// where compilers put the first error, and more of the end.
func Excerpt(output string, limit int) string {
	const mark = "\n[... output cut ...]\n"
	output = strings.TrimSpace(readable(output))
	if len(output) <= limit {
		return output
	}
	head, tail := (limit-len(mark))/3, (limit-len(mark))*2/3
	return strings.ToValidUTF8(output[:head]+mark+output[len(output)-tail:], "")
}
