package overview

import (
	"strings"
	"testing"

	"kelix/planning"
)

const twoFiles = `diff --git a/src/a b.go b/src/a b.go
--- a/src/a b.go
+++ b/src/a b.go	
@@ -9,2 +9,3 @@
 nine
-old
+++ ten, which looks like a header
+eleven
diff --git "a/src/\303\251.go" "b/src/\303\251.go"
--- "a/src/\303\251.go"
+++ "b/src/\303\251.go"
@@ -1 +1 @@
-old
+one
`

func TestMarksIn(t *testing.T) {
	for text, after := range map[string]int{
		"major: src/a b.go:10: wrong":  7,
		"see `é.go:1`":                 14,
		"src/é.go:50 is not shown":     11,
		"src/a b.go as a whole":        3,
		"other/é.go:1 is another file": 0,
		"no file at all":               0,
	} {
		marks := MarksIn(twoFiles, []planning.Concern{{Kind: planning.FlakyPass, Text: text}, {Kind: planning.Finding, Text: text}})
		if len(marks) != 1 || marks[0].After != after {
			t.Errorf("%q is marked as %+v, want after line %d", text, marks, after)
		}
	}
}

func FuzzMarksIn(f *testing.F) {
	f.Add(twoFiles, "é.go:1")
	f.Fuzz(func(t *testing.T, patch, text string) {
		marks := MarksIn(patch, []planning.Concern{{Kind: planning.Finding, Text: text}})
		if len(marks) != 1 || marks[0].After > strings.Count(patch, "\n")+1 || marks[0].IsAtLine && marks[0].After == 0 {
			t.Errorf("marked as %+v", marks)
		}
	})
}
