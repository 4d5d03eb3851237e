package requests

import (
	"context"
	"fmt"

	"kelix/internal/forge"
	"kelix/loop/branch"
	"kelix/loop/project"
	"kelix/planning"
)

// takeIssues makes a task of each issue that a trusted person has labelled, and that has not had one.
func (q *Requests) takeIssues(ctx context.Context) error {
	if q.Settings.Label == "" {
		return nil
	}
	issues, err := q.Forge.LabelledIssues(ctx, q.Settings.Label)
	if err != nil || len(issues) == 0 {
		return err
	}
	v, err := q.Plan.Read()
	if err != nil {
		return err
	}
	taken := planning.IssueTasks(v.Files[planning.ImportedFile].Text)
	for _, issue := range issues {
		key, state := fmt.Sprint("issue ", issue.Number), project.Digest(issue.Version, fmt.Sprint(q.Settings.Trust))
		if taken[issue.Number] != "" {
			continue
		}
		if v.Ledger.Forge.Unchanged[key] != state {
			if isVouchedFor, err := q.isVouchedFor(ctx, issue); err != nil {
				return err
			} else if isVouchedFor {
				if err := q.addIssue(issue); err != nil {
					return err
				}
				continue
			}
		}
		q.unchanged[key] = state
	}
	return nil
}

// isVouchedFor does not let a label cover words that a stranger has written since.
func (q *Requests) isVouchedFor(ctx context.Context, issue forge.Issue) (bool, error) {
	labelling, err := q.Forge.Labelling(ctx, issue.Number, q.Settings.Label)
	if err != nil {
		return false, err
	}
	isTrusted, err := q.trusts(ctx, labelling.By)
	if err != nil || !isTrusted || !labelling.IsEditedSince {
		return isTrusted, err
	}
	if isTrusted, err = q.trusts(ctx, issue.Author); err == nil && !isTrusted {
		q.notice(issue.URL + " has been edited since it got its label; to make a task of it, take the label off and put it on again")
	}
	return isTrusted, err
}

// addIssue names the task by the issue's number, so that two clones make the same one.
func (q *Requests) addIssue(issue forge.Issue) error {
	var id string
	_, err := q.Plan.CommitEdits(fmt.Sprint("add a task for issue ", issue.Number), func(v *project.View) (project.Edits, error) {
		record := v.Files[planning.ImportedFile].Text
		if id = ""; planning.IssueTasks(record)[issue.Number] != "" {
			return nil, nil
		}
		if id = fmt.Sprint("I", issue.Number); v.Plan.Taken(id) {
			id = v.Plan.NextID()
		}
		_, err := q.Plan.AppendTask(v, planning.IssueText(id, q.Scrub(issue.Title), issue.URL, q.Scrub(issue.Body)))
		return append(project.BacklogEdit(v.Plan.Source()), branch.Edit{Name: planning.ImportedFile, Text: planning.WithIssueTask(record, issue.Number, id)}), err
	})
	if err == nil && id != "" {
		q.notice("added " + id + " for " + issue.URL)
	}
	return err
}
