package planning

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"kelix/markdown"
)

// AcceptanceTest is a file that the tester wrote for a requirement.
type AcceptanceTest struct {
	Requirement string `json:"requirement"`
	Path        string `json:"path"` // where it belongs, from the project's root
	// IsOutdated is set if the requirement has been reworded since.
	IsOutdated bool `json:"-"`
}

const (
	acceptanceList   = "acceptance.md"
	acceptanceFolder = "acceptance"
	// storedSuffix keeps every test runner from collecting the file.
	storedSuffix = ".txt"
	// textMark starts the fingerprint of the text that a test was written for.
	textMark = " <!-- for the text "
)

// AcceptanceFile lists a phase's acceptance tests. It exists once the tester has run.
func AcceptanceFile(phase Phase) string { return path.Join("phases", phase.ID, acceptanceList) }

// IsAcceptanceFile reports whether a file of the plan's folder is such a list, or one of its tests.
func IsAcceptanceFile(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) > 2 && parts[0] == "phases" && (parts[2] == acceptanceList || parts[2] == acceptanceFolder && path.Ext(name) == storedSuffix)
}

// StoredAt returns where in the plan's folder the test waits until it passes.
func (a AcceptanceTest) StoredAt(phase Phase) string {
	return path.Join("phases", phase.ID, acceptanceFolder, a.Path) + storedSuffix
}

// IsInProject reports whether the path can be a file of the project's own.
func (a AcceptanceTest) IsInProject() bool {
	parts := strings.Split(strings.ToLower(a.Path), "/")
	return fs.ValidPath(a.Path) && a.Path != "." && OneLine(a.Path, len(a.Path)) == a.Path && !strings.Contains(a.Path, "`") &&
		!slices.Contains(parts, ".git") && !slices.Contains(parts, Folder)
}

// AcceptanceText writes a phase's list. The remark says what became of the tests that are not in it.
func AcceptanceText(phase Phase, tests []AcceptanceTest, remark string) string {
	const longestRemark = 2000
	text := fmt.Sprintf("# Acceptance tests of phase %s\n\nUntil they pass, the files are kept in the folder %s beside this file, with %s added to their names.\n"+
		"You may edit them there. Remove a line to drop a test, or this file to have the tester run again.\n", phase.ID, acceptanceFolder, storedSuffix)
	if remark != "" {
		text += "\n" + PlainLine(remark, longestRemark) + "\n"
	}
	for i, test := range tests {
		if i == 0 {
			text += "\n"
		}
		text += fmt.Sprintf("- %s: `%s`", test.Requirement, test.Path)
		if i := slices.IndexFunc(phase.Requirements, func(r Requirement) bool { return r.ID == test.Requirement }); i >= 0 {
			text += textMark + Fingerprint(phase.Requirements[i].Text) + " -->"
		}
		text += "\n"
	}
	return text
}

// ParseAcceptance reads a phase's list.
func (p *PhaseStatus) ParseAcceptance(source string) (tests []AcceptanceTest, problems []Problem) {
	if source == "" || p.State == Closed {
		return nil, nil
	}
	doc, problem := parseFile(AcceptanceFile(p.Phase), source)
	if problem != nil {
		return nil, []Problem{*problem}
	}
	for _, item := range doc.Items {
		line, _, _ := strings.Cut(item.Text, textMark)
		_, mark, isMarked := strings.Cut(item.Line.Text, textMark)
		id, file, _ := cutID(line)
		test := AcceptanceTest{Path: strings.TrimPrefix(withoutBackticks(markdown.Trim(file)), "./")}
		problem := Problem{File: Path(AcceptanceFile(p.Phase)), Line: item.Line.Number, Hint: `write it as in "- REQ-1: tests/test_total.py", or remove the line`}
		switch i := slices.IndexFunc(p.Coverage, func(r *RequirementStatus) bool { return strings.EqualFold(r.ID, id) }); {
		case i < 0:
			problem.Cause, problem.Warning = "this line starts with no requirement of phase "+p.ID+", so its test is left out", true
		case !test.IsInProject():
			problem.Cause = quote(test.Path) + " is no path inside the project"
		default:
			tests = append(tests, AcceptanceTest{p.Coverage[i].ID, test.Path, isMarked && !strings.HasPrefix(mark, Fingerprint(p.Coverage[i].Text))})
			continue
		}
		problems = append(problems, problem)
	}
	return tests, problems
}
