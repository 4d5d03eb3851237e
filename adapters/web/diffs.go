package web

import (
	"cmp"
	"fmt"
	"slices"

	"kelix/loop/overview"
	"kelix/loop/project"
	"kelix/loop/steer"
	"kelix/planning"
)

// diff is a commit, a held change or what an attempt left.
type diff struct {
	Commit  string `json:"commit"` // set if it is on the branch
	Change  string `json:"change"` // set if it waits for approval
	Subject string `json:"subject"`
	// Command prints it whole.
	Command string          `json:"command"`
	Files   []fileDiff      `json:"files"`
	Marks   []overview.Mark `json:"marks"` // in none of the files
}

// diffReader finds the diffs of one task.
type diffReader struct {
	project *project.Project
	task    string
	flags   string
	logged  []overview.LoggedAttempt
	// isPlanned is false for what only the journal knows.
	isPlanned bool
}

// addDiffs gives the latest attempt all of the task's work, the newest first, and any other its own.
func (d *taskDetail) addDiffs(r diffReader, shown overview.LoggedAttempt, isLatest bool) (err error) {
	var marked []overview.MarkedDiff
	if r.isPlanned && (isLatest || shown.Outcome == overview.OutcomeLanded) {
		if marked, err = overview.DiffsOf(r.project, r.task); err != nil {
			return err
		}
		slices.Reverse(marked)
	}
	if !isLatest {
		marked = slices.DeleteFunc(marked, func(m overview.MarkedDiff) bool { return m.Commit == "" || m.Commit != shown.Change })
	}
	if len(marked) > 0 && marked[0].Change != "" {
		d.Change = marked[0].Change
		if err := steer.NoteShown(r.project, r.task, d.Change); err != nil {
			return err
		}
	}
	// A receipt outlives the journal and follows a rebase, so it comes before the journal's word.
	isAmong := d.Change != "" || shown.Outcome == overview.OutcomeLanded && len(marked) > 0
	if shown.Change != "" && !isAmong {
		if _, patch, missing := overview.Diff(r.project, []overview.LoggedAttempt{shown}); missing != nil {
			d.Remark = missing.Error()
		} else {
			own := overview.MarkedDiff{Subject: fmt.Sprintf("What attempt %d changed", shown.Attempt), Patch: patch}
			if isLatest && d.Entry.URL != "" && shown.Outcome == overview.OutcomeLanded { // it waits in a request
				own.Marks = overview.MarksIn(patch, d.Entry.Concerns)
			}
			d.add(own, r.command(shown))
		}
	}
	for _, m := range marked {
		if m.Change != "" {
			d.add(m, r.logCommand())
		} else {
			d.add(m, r.landedCommand(d.Change != "" || !isLatest))
		}
	}
	return nil
}

// add also makes the first diff the detail's patch.
func (d *taskDetail) add(m overview.MarkedDiff, command string) {
	files, general := filesOf(m.Patch, m.Marks)
	if d.Diffs = append(d.Diffs, diff{m.Commit, m.Change, m.Subject, command, files, general}); len(d.Diffs) > 1 {
		return
	}
	if d.Patch = m.Patch; len(m.Patch) > longestPatch {
		d.Patch = wholeLines(m.Patch, longestPatch)
		d.Remark = cmp.Or(d.Remark, fmt.Sprintf("only %d KB of the diff's %d are shown; %s prints it all", longestPatch>>10, len(m.Patch)>>10, command))
	}
}

func (r diffReader) logCommand() string {
	return planning.Command("log", r.task) + " --diff" + r.flags
}

// landedCommand needs its own flag where --diff would print a held or a failed change.
func (r diffReader) landedCommand(mayBeHeld bool) string {
	if mayBeHeld || slices.ContainsFunc(r.logged, func(a overview.LoggedAttempt) bool { return a.Outcome == overview.OutcomeFailed }) {
		return planning.Command("log", r.task) + " --landed" + r.flags
	}
	return r.logCommand()
}

// command prints what an attempt changed. It names kelix log only where that has no other change to choose.
func (r diffReader) command(a overview.LoggedAttempt) string {
	kept := slices.DeleteFunc(slices.Clone(r.logged), func(other overview.LoggedAttempt) bool { return other.Change == "" || other.Attempt != a.Attempt })
	if len(kept) == 1 && kept[0].Change == a.Change {
		return fmt.Sprintf("%s --attempt %d", r.logCommand(), a.Attempt)
	}
	return "git show " + a.Change
}
