package loop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/prompt"
	"kelix/loop/site"
	"kelix/planning"
)

// hearing is what a reviewer is to judge.
type hearing struct {
	consultation
	tasks []*planning.TaskStatus
	work  []ledger.Changes
	input prompt.Review
}

// verdict is what a reviewer made of it. Each finding of a rework names a task
// of the hearing, or none.
type verdict struct {
	accepted bool
	findings []site.Remark
}

func (r *runner) askReviewer(ctx context.Context, v *project.View, h hearing) (result verdict, err error) {
	files, input, err := r.dossier(v, h)
	if err != nil {
		return result, err
	}
	h.role = config.Reviewer
	h.brief = func(last *prompt.Failure) (branch.Files, string, error) {
		input.Failure = last
		text, err := render(v, prompt.Reviewer, input)
		return files, text, err
	}
	h.take = func(written site.Result, _ string) (outcome string, err error) {
		if result, err = h.read(v, written.Written); err != nil || !result.accepted {
			return "rework: " + result.text(), err
		}
		if len(result.findings) > 0 {
			return "accept, with remarks: " + result.text(), nil
		}
		return string(planning.Accept), nil
	}
	err = r.consult(ctx, v, h.consultation)
	return result, err
}

func (h hearing) read(v *project.View, written site.Written) (verdict, error) {
	const mostFindings = 30
	if written.Verdict != planning.Accept && written.Verdict != planning.Rework {
		return verdict{}, &failure{reason: `it wrote no verdict of "accept" or "rework" to ` + prompt.ResultFile}
	}
	result := verdict{findings: written.Findings[:min(len(written.Findings), mostFindings)]}
	if result.accepted = written.Verdict == planning.Accept && !slices.ContainsFunc(result.findings, site.Remark.IsCritical); result.accepted {
		return result, nil
	}
	if len(result.findings) == 0 {
		result.findings = []site.Remark{{Text: cmp.Or(written.Summary, "it did not say why")}}
	}
	named := false
	for i, finding := range result.findings {
		task := v.Plan.Task(finding.Task)
		if len(h.tasks) == 1 {
			task = h.tasks[0]
		}
		if result.findings[i].Task = ""; slices.Contains(h.tasks, task) {
			result.findings[i].Task, named = task.ID, true
		}
	}
	if !named {
		return verdict{}, &failure{reason: "it asks for rework, but no finding names one of the tasks " + planning.List(planning.IDs(h.tasks))}
	}
	return result, nil
}

// of returns the findings on one task, with those that name none.
func (v verdict) of(task string) verdict {
	if !slices.ContainsFunc(v.findings, func(f site.Remark) bool { return f.Task == task }) {
		return verdict{}
	}
	return verdict{findings: slices.DeleteFunc(slices.Clone(v.findings), func(f site.Remark) bool { return f.Task != task && f.Task != "" })}
}

func (v verdict) lines() (lines []string) {
	const longestFinding = 1000
	for _, finding := range v.findings {
		lines = append(lines, planning.OneLine(strings.TrimPrefix(finding.Severity+": "+finding.Text, ": "), longestFinding))
	}
	return lines
}

func (v verdict) text() string { return strings.Join(v.lines(), "; ") }

func (v verdict) list() string { return "- " + strings.Join(v.lines(), "\n- ") }

// critical returns the text of the critical findings.
func (v verdict) critical() string {
	return verdict{findings: slices.DeleteFunc(slices.Clone(v.findings), func(f site.Remark) bool { return !f.IsCritical() })}.text()
}
