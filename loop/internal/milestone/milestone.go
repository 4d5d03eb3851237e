// Package milestone audits a milestone, and completes one whose phases are all closed.
package milestone

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/internal/check"
	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/planning"
)

// Milestones works on those of one project.
type Milestones struct {
	Plan interface {
		CommitEdits(subject string, edit func(*project.View) (project.Edits, error)) (*project.View, error)
		Edit(v *project.View, backlog string) error
		SameCode(a, b string) (bool, error)
	}
	Repo interface {
		Tagged(name string) (string, error)
		Tag(name, commit, message string) error
	}
	Checker check.Checker
	GateOf  func(*project.View, *planning.PhaseStatus) overview.Gate
}

// find returns the one that the owner names, or else the first with a phase.
func find(v *project.View, reference string) (planning.MilestoneStatus, error) {
	var ids []string
	for _, milestone := range v.Plan.Milestones() {
		if len(milestone.Phases) == 0 {
			continue
		}
		if reference == "" || strings.EqualFold(milestone.ID, reference) {
			return milestone, nil
		}
		ids = append(ids, milestone.ID)
	}
	if len(ids) == 0 {
		return planning.MilestoneStatus{}, fault.New(fault.Setup, "the roadmap has no milestone with a phase", `plan one with kelix plan "a goal"`)
	}
	return planning.MilestoneStatus{}, fault.New(fault.Setup, fmt.Sprintf("the roadmap has no milestone %q with a phase", reference), "it has "+planning.List(ids))
}

// Completed is a milestone that has gone to the archive.
type Completed struct {
	ID, Tag, Commit, Folder string
	Phases, Tasks           int
}

// Complete tags the tip, by default with the milestone's ID, and moves
// the finished part of the plan to the archive. The audit must pass.
func (m Milestones) Complete(ctx context.Context, v *project.View, reference, tag string) (done Completed, err error) {
	milestone, err := findClosed(v, reference)
	if err != nil {
		return done, err
	}
	done = Completed{ID: milestone.ID, Tag: cmp.Or(tag, milestone.ID), Commit: v.Tip, Folder: planning.Path(planning.ArchiveFile(milestone.Part(), ""))}
	if err := m.tagIfPassed(ctx, v, milestone, done.Tag); err != nil {
		return done, err
	}
	_, err = m.Plan.CommitEdits("complete milestone "+milestone.ID, func(now *project.View) (project.Edits, error) {
		if err := m.Plan.Edit(now, now.Plan.Synced()); err != nil {
			return nil, err
		}
		milestone, err := findClosed(now, milestone.ID)
		if err != nil {
			return nil, err
		}
		move := now.Plan.Completing(milestone)
		done.Phases, done.Tasks = len(move.Phases), len(move.Tasks)
		return now.Archiving(move, milestone.Part()), nil
	})
	return done, err
}

func findClosed(v *project.View, reference string) (planning.MilestoneStatus, error) {
	milestone, err := find(v, reference)
	for _, phase := range milestone.Phases {
		if phase.State != planning.Closed {
			return milestone, fault.New(fault.Owner, fmt.Sprintf("milestone %s is not complete: phase %s is open", milestone.ID, phase.ID), "see "+planning.Command("gate", phase.ID))
		}
	}
	return milestone, err
}

// tagIfPassed tags the tip if it passes the audit. A tag that is on this very code
// stays, as after a kill.
func (m Milestones) tagIfPassed(ctx context.Context, v *project.View, milestone planning.MilestoneStatus, tag string) error {
	tagged, err := m.Repo.Tagged(tag)
	if err != nil {
		return err
	}
	if tagged != "" {
		if same, err := m.Plan.SameCode(tagged, v.Tip); err != nil || !same {
			return cmp.Or(err, error(fault.New(fault.Setup, "the tag "+tag+" is on another commit", "give another name with --tag")))
		}
	}
	audit, err := m.Audit(ctx, v, milestone.ID)
	if err != nil {
		return err
	}
	for _, check := range audit.Checks {
		if check.Failure != "" {
			return fault.New(fault.Owner, fmt.Sprintf("milestone %s is not complete: %s", milestone.ID, check.Failure), "add a task or a commit that mends it; see kelix milestone audit")
		}
	}
	if tagged != "" {
		return nil
	}
	return m.Repo.Tag(tag, v.Tip, planning.Message(strings.TrimSuffix("Milestone "+milestone.ID+": "+milestone.Title, ": "), ""))
}
