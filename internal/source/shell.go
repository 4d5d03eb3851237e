package source

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func shellEssentials(text string) (code []string, ok bool) {
	tree, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	var printed strings.Builder
	if err != nil || syntax.NewPrinter(syntax.SingleLine(true)).Print(&printed, tree) != nil {
		return nil, false
	}
	first := ""
	if strings.HasPrefix(text, "#!") {
		first, _, _ = strings.Cut(text, "\n")
	}
	return []string{first, strings.TrimSpace(printed.String())}, true
}

func shellSpan(n syntax.Node) span { return span{int(n.Pos().Offset()), int(n.End().Offset())} }

// findShellFaults changes conditions, arithmetic, statuses and what is printed. It leaves the words of other
// commands alone: with a path changed or a cd dropped, a script could remove the wrong files.
func findShellFaults(l *faultList, removed removedLines) {
	tree, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(l.text), "")
	if err != nil {
		return
	}
	var comments []span
	syntax.Walk(tree, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.Comment); ok {
			comments = append(comments, shellSpan(c))
		}
		return true
	})
	l.keepNewCode(comments, removed)
	syntax.Walk(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDecl:
			l.function++
		case *syntax.CallExpr:
			shellCommand(l, n.Args)
		case *syntax.BinaryArithm:
			l.operator(span{int(n.OpPos.Offset()), int(n.OpPos.Offset()) + len(n.Op.String())})
		case *syntax.BinaryTest:
			shellTest(l, int(n.OpPos.Offset()))
		case *syntax.Assign:
			if n.Value != nil && isDigits(n.Value.Lit()) {
				l.literal(wrongLiteral, shellSpan(n.Value), "", false)
			}
		}
		return true
	})
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func shellCommand(l *faultList, words []*syntax.Word) {
	if len(words) < 2 {
		return
	}
	switch name, last := words[0].Lit(), shellSpan(words[len(words)-1]); name {
	case "[", "test":
		for _, w := range words[1:] {
			shellTest(l, shellSpan(w).from)
		}
	case "exit", "return":
		if isDigits(words[1].Lit()) {
			l.literal(wrongResult, shellSpan(words[1]), name+" ", false)
		}
	case "echo", "printf":
		l.wrap(wrongLiteral, last, "x…", "print an x more")
	}
}

func shellTest(l *faultList, from int) {
	for pair := range strings.SplitSeq("-eq:-ne -ne:-eq -lt:-ge -ge:-lt -gt:-le -le:-gt =:!= ==:!= !=:= -z:-n -n:-z", " ") {
		if old, with, _ := strings.Cut(pair, ":"); strings.HasPrefix(l.text[from:], old+" ") {
			l.replace(wrongBranch, span{from, from + len(old)}, with)
		}
	}
}
