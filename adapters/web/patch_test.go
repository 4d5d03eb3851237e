package web

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"kelix/loop/overview"
	"kelix/planning"
)

const samplePatch = `diff --git "a/caf\303\251.go" "b/caf\303\251.go"
--- "a/caf\303\251.go"
+++ "b/caf\303\251.go"
@@ -1 +1,2 @@
--- a comment
+++ b
+diff --git a/x b/x
diff --git a/old b/new name
similarity index 100%
rename from old
rename to new name
diff --git a/a b/c.go b/a b/c.go
--- a/a b/c.go
+++ b/a b/c.go
@@ -0,0 +7 @@
+x
`

func TestFilesOfAPatch(t *testing.T) {
	atLine, anywhere := planning.Concern{Kind: planning.Finding, Text: "a b/c.go:7: no"}, planning.Concern{Kind: planning.Finding, Text: "too slow"}
	files, general := filesOf(samplePatch, overview.MarksIn(samplePatch, []planning.Concern{atLine, anywhere}))
	want := []fileDiff{
		{Name: "café.go", Added: 2, Removed: 1}, {Name: "new name"},
		{Name: "a b/c.go", Added: 1, Marks: []overview.Mark{{Concern: atLine, After: 5, File: "a b/c.go", Line: 7}}},
	}
	if diff := cmp.Diff(want, files, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(fileDiff{}, "Patch")); diff != "" {
		t.Error(diff)
	}
	if len(general) != 1 || general[0].Concern != anywhere {
		t.Errorf("in no file: %v", general)
	}
}

func TestALargeFileHidesNoOther(t *testing.T) {
	large := "diff --git a/lock b/lock\n@@ -0,0 +1 @@\n" + strings.Repeat("+line\n", longestPatch/3)
	files, _ := filesOf(large+samplePatch, nil)
	if len(files) != 4 || !files[0].IsCut || files[0].Added != longestPatch/3 || files[1].Patch+files[2].Patch+files[3].Patch != samplePatch {
		t.Errorf("got %.300v", files)
	}
}

func FuzzFilesOf(f *testing.F) {
	f.Add(samplePatch)
	f.Fuzz(func(t *testing.T, patch string) {
		var joined strings.Builder
		files, _ := filesOf(patch, nil)
		for _, file := range files {
			joined.WriteString(file.Patch)
		}
		if len(patch) <= longestPatch && joined.String() != patch {
			t.Errorf("the files make up %q", joined.String())
		}
	})
}
