package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kelix/loop/internal/outcome"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// ReworkReason starts the reason of an attempt that a reviewer has refused.
const ReworkReason = "the reviewer asks for rework: "

// Verdict is what a reviewer made of some work. Each finding names one of
// the request's tasks, or none.
type Verdict struct {
	Accepted bool
	findings []site.Remark
}

func (r Request) verdictOf(written site.Written) (Verdict, error) {
	const mostFindings = 30
	if written.Verdict != planning.Accept && written.Verdict != planning.Rework {
		return Verdict{}, &outcome.Failure{Reason: `it wrote no verdict of "accept" or "rework" to ` + prompt.ResultFile}
	}
	v := Verdict{findings: written.Findings}
	serious := v.only(func(f site.Remark) bool { return !isMinor(f) }).findings
	v.findings = append(serious, v.only(isMinor).findings...)[:min(len(v.findings), mostFindings)]
	isAllMinor := len(serious) == 0 && len(v.findings) > 0
	v.Accepted = isAllMinor || written.Verdict == planning.Accept && !slices.ContainsFunc(serious, site.Remark.IsCritical)
	if len(v.findings) == 0 && !v.Accepted {
		v.findings = []site.Remark{{Text: cmp.Or(written.Summary, "it did not say why")}}
	}
	namesTask := false
	for i, finding := range v.findings {
		task := r.Tasks[0]
		if len(r.Tasks) > 1 {
			task = r.Find(finding.Task)
		}
		if v.findings[i].Task = ""; slices.Contains(r.Tasks, task) {
			v.findings[i].Task, namesTask = task.ID, namesTask || !isMinor(finding)
		}
	}
	if !namesTask && !v.Accepted {
		return Verdict{}, &outcome.Failure{Reason: "it asks for rework, but no critical or major finding names one of the tasks " + planning.List(planning.IDs(r.Tasks))}
	}
	return v, nil
}

func isMinor(f site.Remark) bool { return f.Severity == "minor" }

// With returns a rework with the findings of another as well.
func (v Verdict) With(other Verdict) Verdict {
	return Verdict{findings: slices.Concat(v.findings, other.findings)}
}

// only returns the findings for which a condition holds.
func (v Verdict) only(keep func(site.Remark) bool) Verdict {
	return Verdict{findings: slices.DeleteFunc(slices.Clone(v.findings), func(f site.Remark) bool { return !keep(f) })}
}

// Lines returns the findings, one on each.
func (v Verdict) Lines() (lines []string) {
	const longestFinding = 1000
	for _, finding := range v.findings {
		place := finding.File
		if place != "" && finding.Line > 0 {
			place += fmt.Sprint(":", finding.Line)
		}
		if strings.Contains(finding.Text, place) {
			place = ""
		}
		parts := slices.DeleteFunc([]string{finding.Severity, place, finding.Text}, func(part string) bool { return part == "" })
		lines = append(lines, planning.OneLine(strings.Join(parts, ": "), longestFinding))
	}
	return lines
}

// Concerns returns the findings as concerns of a kind.
func (v Verdict) Concerns(kind planning.ConcernKind) (concerns []planning.Concern) {
	for _, line := range v.only(func(f site.Remark) bool { return f.Text != "" }).Lines() {
		concerns = append(concerns, planning.Concern{Kind: kind, Text: line})
	}
	return concerns
}

// Notes returns the receipts, a line each, of the findings on landed tasks that stay as they are.
// A finding that names none of them is kept with the first, or it would be lost.
func (v Verdict) Notes(tasks []*planning.TaskStatus) string {
	var lines []string
	for i, task := range tasks {
		own := v.only(func(f site.Remark) bool { return f.Task == task.ID || f.Task == "" && i == 0 })
		lines = append(lines, task.ConcernTrailers(own.Concerns(planning.Finding))...)
	}
	return strings.Join(lines, "\n")
}

// Text returns the findings on one line.
func (v Verdict) Text() string { return strings.Join(v.Lines(), "; ") }

// Failure returns a rework as the failure of an attempt.
func (v Verdict) Failure() *outcome.Failure {
	return &outcome.Failure{Reason: ReworkReason + v.Text(), Output: "- " + strings.Join(v.Lines(), "\n- ")}
}

// RecheckReason says why the work's dependents have to be checked again, or is "".
func (v Verdict) RecheckReason() string {
	if critical := v.only(site.Remark.IsCritical).Text(); critical != "" {
		return "is reworked for a critical finding: " + critical
	}
	return ""
}

// Reopenings returns the landed tasks that a rework sends back, with their dependents.
func (v Verdict) Reopenings(now *project.View) []planning.Reopening {
	var named, dependents []planning.Reopening
	for _, task := range now.Plan.Tasks {
		if task.State != planning.Verified || !slices.ContainsFunc(v.findings, func(f site.Remark) bool { return f.Task == task.ID && !isMinor(f) }) {
			continue
		}
		own := v.only(func(f site.Remark) bool { return f.Task == task.ID || f.Task == "" })
		notes := strings.Join(task.ConcernTrailers(own.Concerns(planning.ReworkFinding)), "\n")
		named = append(named, planning.Reopening{Task: task, Why: "the reviewer found, in what has landed: " + own.Text(), Notes: notes})
		if why := own.RecheckReason(); why != "" {
			dependents = append(dependents, now.Plan.Rechecks(task, why, false)...)
		}
	}
	return append(named, dependents...)
}
