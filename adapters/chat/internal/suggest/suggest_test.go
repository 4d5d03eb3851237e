package suggest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"kelix/adapters/chat/say"
)

var english = Wording{Language: say.English, Settings: []string{"proof.level"}}

func TestAdvice(t *testing.T) {
	for advice, want := range map[string]string{
		`see kelix log T1 --diff, then run kelix approve T1, or kelix reject T1 "why"`: "see /log T1 diff, then run /approve T1, or /reject T1 why",
		`kelix answer '#12' "your answer"`:                                             "/answer #12 your answer",
		"kelix approve '#1' '#2'":                                                      "/approve #1 #2",
		"look again with kelix approve --list":                                         "look again with /check-todos",
		"run kelix plan --phase P2, or kelix plan --gaps":                              "run /plan-phase P2, or /plan-milestone-gaps",
		`kelix add "a task"`:                                                           "/add-todo a task",
		"kelix milestone complete":                                                     "/complete-milestone",
		"see kelix phase add --help":                                                   "see /help",
		"kelix config set proof.level require":                                         "/settings proof.level require",
		"put it on the PATH that kelix runs with":                                      "put it on the PATH that kelix runs with",
		"kelix config set agent.model NAME":                                            "kelix config set agent.model NAME (this needs a terminal)",
		`kelix add "mend it | priority: 9"`:                                            `kelix add "mend it | priority: 9" (this needs a terminal)`,
		"run kelix doctor --fix":                                                       "run kelix doctor --fix (this needs a terminal)",
		"kelix statusline":                                                             "kelix statusline (this needs a terminal)",
		"git diff main...work":                                                         "git diff main...work (this needs a terminal)",
		"run kelix reopen T1, or kelix resume":                                         "run kelix reopen T1, or /resume-work (kelix reopen needs a terminal)",
	} {
		if got := english.Advice(advice); got != want {
			t.Errorf("%s\nbecomes %s\nand not %s", advice, got, want)
		}
	}
	if got := (Wording{Language: say.Chinese}).Advice("kelix undo T1"); got != "kelix undo T1（需要在终端中运行）" {
		t.Errorf("in Chinese it is %s", got)
	}
}

func TestEveryCommandIsKnown(t *testing.T) {
	reference, err := os.ReadFile("../../../../docs/reference/commands.md")
	commands := regexp.MustCompile(`(?m)^### (\w+)`).FindAllStringSubmatch(string(reference), -1)
	if len(commands) == 0 {
		t.Fatal("the reference has no commands: ", err)
	}
	for _, command := range commands {
		if advice := "kelix " + command[1]; english.Advice(advice) == advice {
			t.Errorf("%s neither has a chat command nor needs a terminal", advice)
		}
	}
}

// In each line, «old|new» is what is reworded.
const printed = `kelix: the check "kelix loop" failed
  | hint: run kelix loop
  | Next: kelix loop
  hint: see «kelix status|/progress»
Needs you:
  T1 asks: hint: may I go on, and kelix resume tries again now
    hint: run «kelix answer T1 "your answer"|/answer T1 your answer»
  T2 is blocked: it says to run kelix resume
    hint: mend the cause, then run «kelix reopen T2|/answer T2 TEXT»
  T3 is blocked: the agent changed nothing and says that the task is done; if so, run kelix verify T3«| (this needs a terminal)»
T4: Next: kelix loop
  verify: true
  hint: kelix loop
! sandbox    off, so agents and checks can reach all that you can; turn it on with kelix config set sandbox.mode auto«| (this needs a terminal)»
No request is open. With [forge], «kelix loop|/resume-work» opens one.
2 tasks proposed; see «kelix approve --list|/check-todos».
Next: «kelix loop|/resume-work»`

func TestOutputKeepsOtherPeoplesWords(t *testing.T) {
	change := regexp.MustCompile(`«(.*?)\|(.*?)»`)
	if got, want := english.Output(change.ReplaceAllString(printed, "$1")), change.ReplaceAllString(printed, "$2"); got != want {
		t.Errorf("it reads:\n%s\n\nwant:\n%s", got, want)
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(printed)
	f.Fuzz(func(t *testing.T, text string) {
		if got := english.Output(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("its lines have become %q", got)
		}
		if quoted := "  | " + strings.ReplaceAll(text, "\n", "\n  | "); english.Output(quoted) != quoted {
			t.Error("a program's output has changed")
		}
	})
}
