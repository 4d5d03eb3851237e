//go:build real

package main

import (
	"os/exec"
	"testing"
)

// Zsh completes only in its line editor, so Tab is pressed on a terminal, and
// Ctrl-T prints the line that it left.
const zshTab = `zmodload zsh/zpty
export SCRIPT=$1 TERM=dumb
zpty shell zsh -fi
zpty -w shell 'autoload -U compinit; compinit -uD; source $SCRIPT; show() { print -r -- "<$BUFFER>" "DON""E"; }; zle -N show; bindkey "^T" show; print "REA""DY"'
zpty -r shell out '*READY*'
zpty -wn shell "$2"$'\t\C-t'
zpty -r shell out '*DONE*'
zpty -d shell
print -r -- "<${${out##*<}%>*}>"`

// tryCompletion has a real shell complete the last word of some lines.
func tryCompletion(t *testing.T, shell, script string) {
	if _, err := exec.LookPath(shell); err != nil {
		t.Skip(err)
	}
	s := newScratch(t, shell, "timeout")
	s.write("notes.txt", "")
	for _, c := range []struct{ before, word, want string }{
		{"kelix ", "mil", "milestone"},
		{"kelix -C x ", "doc", "doctor"},
		{"kelix milestone ", "au", "audit"},
		{"kelix config ", "s", "set"},
		{"kelix -C x run ", "--max-i", "--max-iterations"},
		{"kelix status ", "--j", "--json"},
	} {
		line := c.before + c.word
		switch shell {
		case "bash":
			const tab = `. "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
				$(complete -p kelix | sed 's/.*-F //') "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "<${COMPREPLY[*]}>"`
			requireText(t, s.run(0, "bash", "-c", tab, "bash", script, line), "<"+c.want+">")
		case "zsh":
			requireText(t, s.run(0, "timeout", "60", "zsh", "-fc", zshTab, "zsh", script, line), "<"+c.before+c.want+" >")
		case "fish":
			const tab = `source $argv[1]; echo "<"(complete -C $argv[2] | cut -f 1 | string join ' ')">"`
			requireText(t, s.run(0, "fish", "--no-config", "-c", tab, script, line), "<"+c.want+">")
		}
	}
}
