// Package suggest turns the commands that kelix suggests for a terminal into those
// of chat, and leaves all other text as it is.
package suggest

import (
	"regexp"
	"slices"
	"strings"

	"kelix/adapters/chat/say"
	"kelix/markdown/lazy"
)

// Wording rewords for one reader.
type Wording struct {
	Language say.Language
	// Settings are the config's keys that chat can set.
	Settings []string
	// Blocked are tasks that an answer reopens.
	Blocked []string
}

// commandStart leaves out "run", which is also a word of kelix's sentences.
var commandStart = lazy.Regexp(`\b(git (diff|fetch|pull)|kelix (accept|add|answer|approve|chat|completion|config|cron|debug|discuss|doctor|gate|help|import|init|lint|` +
	`log|loop|mcp|milestone|notify|phase|plan|pr|prove|quick|reject|reopen|report|research|resume|serve|start|status|statusline|stop|undo|verify|version|watch|waves|worker))\b`)

// rule has a pattern for what follows "kelix", and the chat command that stands for it.
type rule struct {
	pattern func() *regexp.Regexp
	chat    string
}

func newRule(pattern, chat string) rule {
	// An ID is quoted if a shell would take it for a comment.
	return rule{lazy.Regexp("^kelix " + strings.ReplaceAll(pattern, "ID", `'?([^\s']+)'?`)), chat}
}

// The first rule that fits counts. Words that it leaves stay where they are.
var rules = []rule{
	newRule(`(\w+ (\w+ )?--help|help)`, "/help"),
	newRule(`accept ID --(pass \S+|fail \S+ "why")`, "/verify-work $1"),
	newRule(`accept`, "/verify-work"),
	newRule(`add "([^"|]*)"`, "/add-todo $1"),
	newRule(`(answer|reject) ID "([^"]*)"`, "/$1 $2 $3"),
	newRule(`approve --list`, "/check-todos"),
	newRule(`approve --all`, "/approve all"),
	newRule(`log ID --(diff|full|landed)`, "/log $1 $2"),
	newRule(`(answer|approve|gate|log|reject|report)`, "/$1"),
	newRule(`config`, "/settings"),
	newRule(`discuss`, "/discuss-phase"),
	newRule(`doctor`, "/health"),
	newRule(`loop --phase`, "/execute-phase"),
	newRule(`(loop|resume)`, "/resume-work"),
	newRule(`milestone (audit|complete|new)`, "/$1-milestone"),
	newRule(`phase (add|insert|remove)`, "/$1-phase"),
	newRule(`plan --gaps`, "/plan-milestone-gaps"),
	newRule(`plan --phase`, "/plan-phase"),
	newRule(`plan "([^"]*)"`, "/plan-goal $1"),
	newRule(`(debug|quick) "([^"]*)"`, "/$1 $2"),
	newRule(`research --codebase`, "/map-codebase"),
	newRule(`status`, "/progress"),
	newRule(`stop`, "/pause-work"),
}

var (
	configSet = lazy.Regexp(`^kelix config set (\S+)`)
	reopen    = lazy.Regexp(`^kelix reopen '?([^\s']+)'?`)
	quotedID  = lazy.Regexp(`'(#[^\s']+)'`)
)

// Advice rewords a text that is all kelix's own, such as a command or a hint.
func (w Wording) Advice(text string) string {
	var out strings.Builder
	var inTerminal []string
	commands := 0
	for at := commandStart().FindStringIndex(text); at != nil; at = commandStart().FindStringIndex(text) {
		chat, length := w.chatCommand(text[at[0]:])
		if commands++; length == 0 {
			chat, length = text[at[0]:at[1]], at[1]-at[0]
			inTerminal = append(inTerminal, chat)
		}
		out.WriteString(text[:at[0]] + chat)
		text = text[at[0]+length:]
	}
	reworded := out.String() + text
	switch {
	case len(inTerminal) == 0:
		return quotedID().ReplaceAllString(reworded, "$1")
	case len(inTerminal) == commands:
		return reworded + say.InTerminal.In(w.Language)
	}
	return reworded + say.SomeInTerminal.In(w.Language, strings.Join(slices.Compact(inTerminal), ", "))
}

// chatCommand returns what stands for the first bytes of the text, and how many those are. That is 0 if nothing does.
func (w Wording) chatCommand(text string) (chat string, length int) {
	if set := configSet().FindStringSubmatch(text); set != nil {
		if !slices.Contains(w.Settings, set[1]) {
			return "", 0
		}
		return "/settings " + set[1], len(set[0])
	}
	if task := reopen().FindStringSubmatch(text); task != nil && slices.Contains(w.Blocked, task[1]) {
		return "/answer " + task[1] + " TEXT", len(task[0])
	}
	for _, r := range rules {
		if at := r.pattern().FindStringSubmatchIndex(text); at != nil {
			rest := text[at[1]:]
			if strings.HasPrefix(rest, " --") || strings.HasPrefix(rest, "line") { // chat lacks that flag, and statusline
				return "", 0
			}
			return string(r.pattern().ExpandString(nil, r.chat, text, at)), at[1]
		}
	}
	return "", 0
}
