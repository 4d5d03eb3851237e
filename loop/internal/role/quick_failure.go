package role

import (
	"strings"

	"kelix/loop/ledger"
	"kelix/loop/project"
	"kelix/loop/site"
	"kelix/markdown/lazy"
	"kelix/planning"
)

// AccessHint is the fix for an agent that fails at once, whatever it is asked.
const AccessHint = "see that its key or login reaches it, which under cron it may not"

var (
	accessWords = lazy.Regexp(`(?i)api.?key|\b(?:no|bad|invalid|missing|expired) (?:key|token)|_(?:key|token)\b|\blog(?:ged)? ?in\b|\bsign(?:ed)? ?in\b|` +
		`unauthori[sz]ed|forbidden|authenticat|credential|\b40[123]\b|\bcredits?\b|billing|connect|could not resolve|no module named|cannot find (?:module|package)`)
	requestID = lazy.Regexp(`[\w-]{20,}`)
)

// quickFailureOf returns nil unless the agent exited non-zero too soon to have had a model's answer.
// It leaves out what differs from one call to the next, such as an echo of the prompt.
func quickFailureOf(call Call, result site.Result, output string) *ledger.QuickFailure {
	const mostLines, longest = 5, 300
	if result.Ending != site.Failed || result.Exit.Code <= 0 || !result.Exit.AtOnce() || result.NeverStarted() {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(strings.Replace(output, strings.TrimSpace(call.Prompt), "", 1)), "\n")
	lastWords := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	said := lastWords
	if call.Task != nil {
		said = strings.NewReplacer(call.Task.Title, "", call.Task.ID, "").Replace(said)
	}
	shown := planning.OneLine(lastWords, len(lastWords))
	return &ledger.QuickFailure{
		Task: call.taskID(), Agent: call.Agent.Identity(), IsOfAccess: accessWords().MatchString(said),
		Said:  project.Digest(result.Exit.String(), project.WithoutFigures(requestID().ReplaceAllString(said, ""))),
		Shown: strings.TrimSuffix("it "+result.Exit.String()+": "+strings.ToValidUTF8(shown[max(0, len(shown)-longest):], ""), ": "),
	}
}
