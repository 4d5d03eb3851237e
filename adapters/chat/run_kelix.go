package chat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"kelix/adapters/chat/channel"
	"kelix/adapters/chat/internal/suggest"
	"kelix/adapters/chat/job"
	"kelix/adapters/chat/say"
	"kelix/adapters/proc"
	"kelix/loop"
	"kelix/loop/overview"
)

const shortTimeout = time.Minute

// The exit codes that are no failure of kelix or its set-up.
const exitNeedsOwner, exitLater, exitSignal = 3, 75, 128

// kelixArgs returns kelix's arguments. The verb, with its flags, is the bridge's own
// text. The rest stands after "--", where nothing is taken for a flag.
func kelixArgs(verb string, rest ...string) []string {
	args := append(strings.Fields(verb), "--")
	for _, arg := range rest {
		if arg != "" {
			args = append(args, arg)
		}
	}
	return args
}

// withFlag adds a flag whose value, joined to it, cannot become another.
func withFlag(args []string, flag, value string) []string {
	return append([]string{args[0], "--" + flag + "=" + value}, args[1:]...)
}

// runKelix runs a short command in the turn's project.
func (t *turn) runKelix(args []string) (proc.Output, error) {
	return t.runWithInput(args, "")
}

// fromInput is the argument that has kelix read a text from its standard input.
const fromInput = "-"

func (t *turn) runWithInput(args []string, input string) (proc.Output, error) {
	return proc.Capture(proc.Tool{Args: append([]string{t.self}, args...), Dir: t.project.Path, Stdin: input, Timeout: shortTimeout})
}

func (t *turn) wording() suggest.Wording {
	return suggest.Wording{Language: t.language, Settings: settingKeys()}
}

// printsDiff reports whether a command's standard output is a patch, in which any line may look like kelix's own.
func printsDiff(args []string) bool {
	flags := args[:slices.Index(args, "--")]
	return slices.Contains(flags, "--diff") || slices.Contains(flags, "--landed")
}

// forChat has kelix's suggestions name chat's commands.
func (t *turn) forChat(out proc.Output, isStdoutForeign bool) proc.Output {
	if out.Stderr = t.wording().Output(out.Stderr); !isStdoutForeign {
		out.Stdout = t.wording().Output(out.Stdout)
	}
	return out
}

// kelixOutput runs one that must exit 0, and returns what it printed.
func (t *turn) kelixOutput(args []string) (string, error) {
	out, err := t.runKelix(args)
	if err == nil && out.Code != 0 {
		err = t.describeExit(t.forChat(out, false))
	}
	return out.Stdout, err
}

// runAndShow runs one and shows its output.
func (t *turn) runAndShow(args []string, rows ...[]pendingButton) error {
	return t.runWithWords(args, "", rows...)
}

// runWithWords also gives the command a user's words.
func (t *turn) runWithWords(args []string, words string, rows ...[]pendingButton) error {
	out, err := t.runWithInput(args, words)
	switch out = t.forChat(out, printsDiff(args)); {
	case err != nil:
		return err
	case out.Code != 0:
		return t.describeExit(out)
	}
	text := out.Stdout + out.Stderr
	if printsDiff(args) { // what is said about a diff belongs on its first page
		text = out.Stderr + out.Stdout
	}
	t.warn(t.show(channel.Good, "", text, rows...)) // it has acted, heard or not
	return nil
}

// describeExit puts a command's ending into words.
func (t *turn) describeExit(out proc.Output) *userError {
	tone, phrase := channel.Bad, say.Failed
	switch {
	case out.Code == 0:
		tone, phrase = channel.Good, say.Done
	case out.Code == exitNeedsOwner:
		tone, phrase = channel.NeedsYou, say.NeedsYou
	case out.Code == exitLater:
		tone, phrase = channel.NeedsYou, say.Later
	case out.Code == job.Killed || out.Code > exitSignal:
		phrase = say.Killed
	}
	return &userError{tone: tone, text: t.translate(phrase), output: strings.Trim(strings.TrimRight(out.Stdout, "\n")+"\n\n"+out.Stderr, "\n")}
}

func decode[T overview.Status | overview.Proposals | overview.Report | loop.Discussion](text string, failure error) (value T, err error) {
	if failure != nil {
		return value, failure
	}
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return value, fmt.Errorf("reading kelix's JSON: %w", err)
	}
	return value, nil
}

func (t *turn) status() (overview.Status, error) {
	return decode[overview.Status](t.kelixOutput(kelixArgs("status --json")))
}

func (t *turn) proposals() ([]overview.Proposal, error) {
	proposals, err := decode[overview.Proposals](t.kelixOutput(kelixArgs("approve --list --json")))
	return proposals.Tasks, err
}
