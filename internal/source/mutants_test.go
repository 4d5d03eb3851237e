package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// samples returns the code of each file in testdata, and the changes that each of its lines lists after a ‖.
func samples(t testing.TB) (files []File, changes map[string][]string) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	changes = map[string][]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file := File{Path: strings.TrimSuffix(filepath.Base(path), ".txt")}
		for line := range strings.Lines(string(data)) {
			code, listed, _ := strings.Cut(line, "‖")
			file.After += strings.TrimRight(code, " \n") + "\n"
			changes[file.Path] = append(changes[file.Path], strings.TrimSpace(listed))
		}
		files = append(files, file)
	}
	return files, changes
}

func changesByLine(file File) []string {
	lines := make([]string, len(slices.Collect(strings.Lines(file.After))))
	for _, m := range Mutants([]File{file}) {
		lines[m.Line-1] = strings.TrimPrefix(lines[m.Line-1]+" ¦ "+m.Change, " ¦ ")
	}
	return lines
}

func TestMutantsOfEachLanguage(t *testing.T) {
	files, changes := samples(t)
	for _, file := range files {
		windows := File{Path: file.Path, After: byteOrderMark + strings.ReplaceAll(strings.TrimSuffix(file.After, "\n"), "\n", "\r\n")}
		forms := []File{file, windows}
		if strings.HasSuffix(file.Path, ".sh") { // no shell takes that form
			forms = forms[:1]
		}
		for i, form := range forms {
			if diff := cmp.Diff(changes[file.Path], changesByLine(form)); diff != "" {
				t.Errorf("%s, form %d: (-want +got)\n%s", file.Path, i, diff)
			}
		}
	}
}

func TestGoMutantsCompile(t *testing.T) {
	files, _ := samples(t)
	sample := files[slices.IndexFunc(files, func(f File) bool { return f.Path == "cart.go" })]
	for _, m := range Mutants([]File{sample}) {
		positions := gotoken.NewFileSet()
		tree, err := parser.ParseFile(positions, m.File, m.Text, 0)
		if err == nil {
			_, err = new(types.Config).Check("cart", positions, []*ast.File{tree}, nil)
		}
		if err != nil {
			t.Errorf("%s: %v", m.Change, err)
		}
	}
}

func TestStubsKeepTheirNamesAndTypes(t *testing.T) {
	for _, file := range []File{
		{Path: "a.go", After: "package a\nimport \"errors\"\nfunc A() *T { return &T{} }\nfunc B() error { return nil }\nfunc C() { panic(\"TODO\") }\nfunc D() error { return errors.New(\"not implemented\") }"},
		{Path: "a.py", After: "__all__ = ['a']\ndef a(): pass\ndef b(): return []\ndef c(): return Cart()\ndef d():\n  def e(): ...\n  assert 1 > 0\n  raise NotImplementedError\nif X > 1:\n  def f(): pass\nsetattr(A, 'g', a)"},
		{Path: "a.js", After: "exports.a = () => {};\nexports['b'] = function () { return null };\nmodule.exports = { a, 'b': b };\n(function () { exports.c = c; Object.assign(exports, d) })()\nif (typeof module !== 'undefined') { module.exports = a }"},
		{Path: "a.rs", After: "pub fn a() -> u8 { todo!() }\npub fn b() -> Vec<u8> { Vec::new() }\npub fn c() -> Result<(), E> { Ok(()) }"},
		{Path: "A.java", After: "class A { A a() { return new A(); } A b() { return null; }\nvoid c() { throw new UnsupportedOperationException(\"c\"); } }"},
	} {
		for _, m := range Mutants([]File{file}) {
			t.Errorf("%s:%d: %s", m.File, m.Line, m.Change)
		}
	}
}

func places(files ...File) []string {
	var all []string
	for _, m := range Mutants(files) {
		all = append(all, fmt.Sprintf("%s:%d %s", m.File, m.Line, m.Change))
	}
	return all
}

func TestWhichLinesAndInWhatOrder(t *testing.T) {
	const f = "def f():\n    return 1\n"
	for name, c := range map[string]struct {
		files []File
		want  []string
	}{
		"written":         {[]File{{"a.py", f, f + "B = 2\n"}}, []string{"a.py:3 2 to 3"}},
		"a second copy":   {[]File{{"a.py", f, f + "def g():\n    return 1\n"}}, []string{"a.py:4 return 1 to return 2"}},
		"indented":        {[]File{{"a.py", f, "class A:\n  def f():\n\t\treturn 1\r\n"}}, nil},
		"commented":       {[]File{{"a.py", "A = 1 # a\nB = 2\n", "A = 1 # b\nB = 2 # b\n"}}, nil},
		"moved":           {[]File{{"a.py", f + "B = 2\n", "B = 2\n" + f}}, nil},
		"moved elsewhere": {[]File{{"a.py", "", f}, {"b.py", f, ""}}, nil},
		"deleted":         {[]File{{"a.py", f + "B = 2\n", f}}, nil},
		"not code":        {[]File{{"setup.py", "", f}}, nil},
		"in a string":     {[]File{{"a.py", "A = '''\na\n'''", "A = '''\na\nb\n'''"}}, []string{"a.py:3 b to xb"}},
		"only printing":   {[]File{{"a.py", "", "def f(a):\n    print(a)\n"}}, []string{"a.py:2 drop the statement"}},
		"also printing":   {[]File{{"a.py", "", "def f(a):\n    print(a)\n"}, {"b.py", "", "B = 2"}}, []string{"b.py:1 2 to 3"}},
		"does not parse":  {[]File{{"a.go", "", "package a\nconst A = 1\nfunc ( {"}}, []string{"a.go:2 1 to 2"}},
		"spread": {
			[]File{{"b.py", "", f}, {"a.py", "", "def f():\n    a(5)\n    return 1\ndef g():\n    b()\n"}},
			[]string{"a.py:3 return 1 to return 2", "b.py:2 return 1 to return 2", "a.py:5 drop the statement", "a.py:2 drop the statement", "a.py:2 5 to 6"},
		},
	} {
		if diff := cmp.Diff(c.want, places(c.files...)); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
	}
}

func TestALargeChangeHasFewMutants(t *testing.T) {
	mutants := Mutants([]File{{Path: "a.go", After: "package a\n" + strings.Repeat("func f(a int) int { return a * 2 }\n", 5000)}})
	if len(mutants) < minMutants || (len(mutants)-1)*len(mutants[0].Text) > maxBytes*101/100 {
		t.Errorf("got %d mutants", len(mutants))
	}
}

// checkMutants fails unless each mutant is the same on a second call, and starts to differ on its line.
func checkMutants(t *testing.T, file File) []Mutant {
	t.Helper()
	mutants := Mutants([]File{file})
	if !slices.Equal(mutants, Mutants([]File{file})) {
		t.Fatalf("%s: a second call gave other mutants", file.Path)
	}
	for _, m := range mutants {
		above := strings.Join(strings.SplitAfter(file.After, "\n")[:m.Line-1], "")
		if m.Text == file.After || !strings.HasPrefix(m.Text, above) || m.Change == "" || strings.Contains(m.Change, "\n") {
			t.Fatalf("%s:%d: %q gives\n%s", m.File, m.Line, m.Change, m.Text)
		}
	}
	return mutants
}

// randomChange ends some lines with a comment that looks like code, and takes some lines for written.
func randomChange(random *rand.Rand, sample File) (file File, written []bool, remark string) {
	file, written = File{Path: sample.Path}, []bool{false}
	remark = " // é's 1 > \"0 && true"
	if among(filepath.Ext(file.Path), ".py .rb .sh") {
		remark = " # é's 1 > \"0 and True"
	}
	for n, line := range strings.Split(sample.After, "\n") {
		// Only a line that ends so is sure to end outside a string.
		if strings.TrimRight(line, ";:{)") != line && random.IntN(2) == 0 {
			line += remark
		}
		file.After += line + "\n"
		if written = append(written, random.IntN(2) == 0); written[n+1] {
			line = fmt.Sprint("old", n)
		}
		file.Before += line + "\n"
	}
	return file, written, remark
}

func TestAMutantChangesOneWrittenLineAndNoComment(t *testing.T) {
	files, _ := samples(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range slices.Repeat(files, 3) {
		file, written, remark := randomChange(random, sample)
		lines := strings.Split(file.After, "\n")
		for _, m := range checkMutants(t, file) {
			got := strings.Split(m.Text, "\n")
			if !written[m.Line] || SameCode(File{m.File, file.After, m.Text}) {
				t.Errorf("%s:%d: %s is not a change to written code", m.File, m.Line, m.Change)
			}
			if len(got) != len(lines) {
				continue // a statement of several lines was dropped, with its comments
			}
			differing := 0
			for i := range lines {
				if got[i] != lines[i] {
					differing++
				}
			}
			// What is put around a value has a start and an end.
			if differing > 2 || got[m.Line-1] == lines[m.Line-1] || strings.Count(m.Text, remark) != strings.Count(file.After, remark) {
				t.Errorf("%s:%d: %s gives\n%s", m.File, m.Line, m.Change, cmp.Diff(lines, got))
			}
		}
	}
}

func FuzzSource(f *testing.F) {
	extensions := strings.Fields("go py js ts tsx rs java c php kt rb sh swift dart pl jl r sql")
	files, _ := samples(f)
	for _, file := range files {
		f.Add(uint8(slices.Index(extensions, filepath.Ext(file.Path)[1:])), file.After[:len(file.After)/2], file.After[len(file.After)/2:])
	}
	f.Fuzz(func(t *testing.T, extension uint8, before, after string) {
		path := "a." + extensions[int(extension)%len(extensions)]
		checkMutants(t, File{path, before, after})
		checkMutants(t, File{path, "", before + after})
		if SameCode(File{path, before, after}) != SameCode(File{path, after, before}) {
			t.Error("SameCode depends on the order")
		}
		if WithTestsOf(path, after, after) != after || len(WithTestsOf(path, after, "")) > len(after) {
			t.Error("WithTestsOf added something")
		}
		WithTestsOf(path, before, after)
	})
}
