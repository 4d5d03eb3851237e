package project

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kelix/loop/config"
	"kelix/loop/ledger"
	"kelix/markdown/lazy"
	"kelix/planning"
)

// KeyOfChecks identifies some texts together with the settings that say where checks run.
func KeyOfChecks(c config.Config, parts ...string) string {
	parts = append(parts, Digest(c.Verify.Setup...), Digest(c.Git.Copy...))
	if box := c.Sandbox; box.IsOn() {
		parts = append(parts, Digest(box.Read...), Digest(box.Write...), Digest(box.Env...), box.Network)
	}
	return Digest(parts...)
}

// TipKey identifies all that the result of the checks on the tip depends on.
func (p *Project) TipKey(v *View) (key ledger.TipKey, err error) {
	key.Settings = KeyOfChecks(v.Config, Digest(v.Config.Verify.Commands...))
	key.Code, err = p.Repo.Code(v.Tip)
	return key, err
}

// TipResult says whether the checks pass on the tip, as far as that is known. The code of a task
// that has landed has passed them, and counts once they have run in this clone as they now are.
func (p *Project) TipResult(v *View) (isKnown bool, red *ledger.RedTip, err error) {
	key, err := p.TipKey(v)
	last := v.Ledger.Tip
	if err != nil || last.Settings != key.Settings {
		return false, nil, err
	}
	if last.Code == key.Code {
		return true, last.Red, nil
	}
	if last.Red != nil && len(v.Config.Verify.Paths) > 0 { // what has landed may have been spared the check that fails
		return false, nil, nil
	}
	_, landed := v.Receipts.Latest()
	if landed == "" || landed == v.Tip {
		return landed != "", nil, nil
	}
	code, err := p.Repo.Code(landed)
	return code == key.Code, nil, err
}

var failureLine = lazy.Regexp(`(?i)fail|error|panic|not ok|✗`)

// FailureLines returns the first lines of some output that tell of a failure, or else its last, without what differs between runs.
func FailureLines(output string) (lines []string) {
	const most = 3
	all := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range all {
		if failureLine().MatchString(line) && len(lines) < most {
			lines = append(lines, WithoutFigures(line))
		}
	}
	if len(lines) == 0 {
		return []string{WithoutFigures(all[len(all)-1])}
	}
	return lines
}

// WithoutFigures drops what differs between any two runs of a program, such as their times.
func WithoutFigures(output string) string {
	words := slices.DeleteFunc(strings.Fields(output), func(word string) bool { return word == "(cached)" || strings.ContainsFunc(word, unicode.IsDigit) })
	return strings.Join(words, " ")
}

// ChangedNothing is the reason of an attempt that leaves the tip as it is.
const ChangedNothing = "the agent changed nothing"

// FailsAsTip reports whether a task is out of attempts, and its last has failed just as the tip does.
func FailsAsTip(task *planning.TaskStatus, record ledger.Task, red *ledger.RedTip) bool {
	if red == nil || task.State != planning.Ready || record.Failed < task.Attempts || record.Settled {
		return false
	}
	if record.Reason != red.Reason {
		return strings.HasPrefix(record.Reason, ChangedNothing)
	}
	output := WithoutFigures(record.Output)
	return !slices.ContainsFunc(red.Lines, func(line string) bool { return !strings.Contains(output, line) })
}

// mendHint says how to get a task to the front of the queue.
func (v *View) mendHint() string {
	priority, phase := 100, ""
	for _, task := range v.Plan.Tasks {
		priority = max(priority, task.Priority+1)
	}
	if v.Plan.Active != nil {
		phase = " | phase: " + v.Plan.ActiveID()
	}
	return fmt.Sprintf(`mend that, or put a task first that does, as with kelix add "make the checks pass | priority: %d%s"; kelix resume tries the tasks as they are`, priority, phase)
}
