package testrunner

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/joshdk/go-junit"

	"kelix/adapters/proc"
	"kelix/internal/testresult"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

const junitName = "JUnit XML"

// junitFiles stands for any runner that writes JUnit XML where the config says.
type junitFiles struct{}

func init() { register(junitFiles{}) }

func (junitFiles) name() string                      { return junitName }
func (junitFiles) isUsedBy(fs.FS, []shell.Call) bool { return false }
func (junitFiles) maySelect(*commandSources) bool    { return false }

func (j junitFiles) attach(s *session) {
	files := j.find(s)
	removeUntrackedReports(s.Root, files)
	s.earlierJUnit = noteEarlierFiles(files)
}

func (j junitFiles) read(s *session) (report testresult.Report) {
	for _, file := range s.earlierJUnit.written(j.find(s)) {
		for _, c := range parseJUnit(xmlText(file)) {
			report.Runners, report.Tests = []string{junitName}, append(report.Tests, junitTest(s, file, c))
		}
	}
	report.Tests = withoutRepeats(report.Tests)
	return report
}

func (junitFiles) find(s *session) (files []string) {
	if s.Request.SelectionOnly {
		return nil
	}
	for _, glob := range s.Request.JUnit {
		base, pattern := doublestar.SplitPattern(glob)
		if !filepath.IsAbs(base) {
			base = filepath.Join(s.Root, base)
		}
		names, _ := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithNoFollow()) // one that is not valid fits no file
		for _, name := range names {
			files = append(files, filepath.Join(base, name))
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return changeTime(file).IsZero() })
}

// removeUntrackedReports is for runners that add to a report, or that run no test while their report is up to date.
func removeUntrackedReports(root string, files []string) {
	var reports []string
	for _, file := range files {
		if name, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(name) && strings.Contains(xmlText(file), "<testsuite") {
			reports = append(reports, name)
		}
	}
	// The folder's links and its .git are the project's code's to write, so neither may lead outside or start a program.
	inside, err := os.OpenRoot(root)
	if err != nil {
		return
	}
	defer inside.Close()
	const namesPerCall = 500
	for names := range slices.Chunk(reports, namesPerCall) {
		git := []string{"git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z", "--others", "--"}
		untracked, _ := proc.Capture(proc.Tool{Args: append(git, names...), Dir: root, Env: []string{"GIT_ALLOW_PROTOCOL=none"}, Timeout: time.Minute}) // what stays is known by its time
		for name := range strings.SplitSeq(untracked.Stdout, "\x00") {
			if slices.Contains(names, name) {
				_ = inside.Remove(name)
			}
		}
	}
}

func junitTest(s *session, report string, c junitCase) testresult.Test {
	test := testresult.Test{Runner: junitName, File: junitSource(s, report, c), Outcome: junitOutcome(c)}
	realRoot, _ := filepath.EvalSymlinks(s.Root) // runners give either form
	relative := strings.NewReplacer(s.Root+"/", "", cmp.Or(realRoot, s.Root)+"/", "")
	name := relative.Replace(c.Name)
	parts := []string{name}
	for _, part := range slices.Backward(slices.Concat([]string{c.file}, c.suites, []string{c.Classname})) {
		if part = relative.Replace(part); !slices.ContainsFunc(parts, func(inner string) bool { return startsWithWord(inner, part) }) {
			parts = slices.Insert(parts, 0, part)
		}
	}
	test.Name, test.Selector = strings.Join(parts, " > "), relative.Replace(c.Classname)
	test.Title, test.Case = splitCase(name)
	if test.Outcome.IsFailure() {
		_, test.Output = c.failure()
	}
	return test
}

func startsWithWord(text, start string) bool {
	rest, ok := strings.CutPrefix(text, start)
	return start == "" || ok && (rest == "" || strings.ContainsAny(rest[:1], " .:/$"))
}

var (
	exceptionType = lazy.Regexp(`(?:Exception|Error)$`)
	assertionType = lazy.Regexp(`(?i)assert|expect|compar|fail`)
)

func junitOutcome(c junitCase) testresult.Outcome {
	if c.Error == nil {
		// GoogleTest and CTest say it in an attribute.
		if c.Status == junit.StatusSkipped || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Properties["status"]) {
			return testresult.Skipped
		}
		return testresult.Passed
	}
	kind, text := c.failure()
	switch outcome := testresult.FailureOf(text); {
	case c.Status == junit.StatusSkipped:
		return testresult.Skipped
	case outcome == testresult.Missing:
		return outcome
	case c.Status == junit.StatusError:
		return testresult.Crashed
	case assertionType().MatchString(kind) && exceptionType().MatchString(kind):
		return testresult.Failed
	case strings.Contains(kind, ".") && exceptionType().MatchString(kind): // Gradle calls every exception a failure
		return testresult.Crashed
	default:
		return outcome
	}
}

// junitSource looks from each folder above the report, since the runner may have been started in any of them.
func junitSource(s *session, report string, c junitCase) string {
	if filepath.IsAbs(c.file) {
		return s.fromRoot(c.file)
	}
	var folders []string
	for dir := filepath.Dir(report); strings.HasPrefix(dir, s.Root+"/"); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for _, dir := range append(folders, s.Root) {
		for _, file := range []string{filepath.Join(dir, c.file), filepath.Join(dir, c.Classname), classFile(dir, c.Classname, "")} {
			if !changeTime(file).IsZero() {
				return s.fromRoot(file)
			}
		}
	}
	return ""
}

// withoutRepeats leaves a test that had one outcome several times in the list once.
func withoutRepeats(tests []testresult.Test) []testresult.Test {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(tests, func(test testresult.Test) bool {
		key := [2]string{test.Name, string(test.Outcome)}
		isRepeated := seen[key]
		seen[key] = true
		return isRepeated
	})
}

// dropRepeatedJUnit takes out the tests from XML files that their own runner has reported too.
func dropRepeatedJUnit(report *testresult.Report) {
	if len(report.Runners) < 2 || !slices.Contains(report.Runners, junitName) {
		return
	}
	isFromXML := func(test testresult.Test) bool { return test.Runner == junitName }
	known := map[string][]testresult.Test{}
	for _, test := range report.Tests {
		if !isFromXML(test) {
			known[lastWord(test.Name)] = append(known[lastWord(test.Name)], test)
		}
	}
	report.Tests = slices.DeleteFunc(report.Tests, func(test testresult.Test) bool {
		return isFromXML(test) && slices.ContainsFunc(known[lastWord(test.Name)], func(other testresult.Test) bool { return isSameTest(test, other) })
	})
	if !slices.ContainsFunc(report.Tests, isFromXML) {
		report.Runners = slices.DeleteFunc(report.Runners, func(name string) bool { return name == junitName })
	}
}

// isSameTest compares words, since each tool joins the parts of a name in its own way.
func isSameTest(fromXML, known testresult.Test) bool {
	hasWords := func(text, part string) bool {
		words := wordsOf(text)
		return !slices.ContainsFunc(wordsOf(part), func(word string) bool { return !slices.Contains(words, word) })
	}
	name, knownName := fromXML.Title+fromXML.Case, known.File+" "+known.Name
	switch {
	case !hasWords(knownName, name) || !hasWords(name, known.Title):
		return false
	case fromXML.File != "" && known.File != "":
		return fromXML.File == known.File
	}
	// Node gives every test the class "test".
	return fromXML.Selector == "test" || hasWords(knownName, lastWord(fromXML.Selector))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func lastWord(text string) string {
	words := append([]string{""}, wordsOf(text)...)
	return words[len(words)-1]
}
