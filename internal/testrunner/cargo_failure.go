package testrunner

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

var (
	// rustPanic gives the thread, the place and the message. Before Rust 1.73 the message came first, in quotes.
	rustPanic = lazy.Regexp(`thread '([^']*)'(?: \(\d+\))? panicked at (?:(.+):(\d+):(\d+):(?:\n|$))?'?(.*)`)
	rustUnmet = lazy.Regexp("(?m)^(?:note: test did not panic as expected|Test (?:compiled successfully|executable succeeded), but it's marked)")
	// rustAssertion fits a message, or the source where the panic began.
	rustAssertion = lazy.Regexp("^(?:snapshot assertion|called `Result::unwrap_err|expect_err\\(|(?:\\w+::)*(?:debug_|prop_)?assert)")
	rustTestCode  = lazy.Regexp(`#\[(?:\w+::)*(?:test|rstest|cfg\(test)\b`)
)

// rustFailureOf sorts a failure by its output. Every failure is a panic, and an assertion
// with a message of its own looks like any other, so the source at its place has to tell.
func rustFailureOf(output, packageFolder string) testresult.Outcome {
	panics := rustPanic().FindAllStringSubmatch(output, -1)
	switch {
	case strings.Contains(output, "Couldn't compile the test."):
		return testresult.Missing
	case rustUnmet().MatchString(output):
		return testresult.Failed
	case len(panics) == 0:
		return testresult.Crashed
	}
	last := panics[len(panics)-1]
	file, message := last[2], last[5]
	before, at := rustSourceAround(findRustFile(packageFolder, file), last[3], last[4])
	isStandardLibrary := strings.HasPrefix(file, "/rustc/") || strings.HasPrefix(file, "library/") || strings.Contains(file, "/rustlib/")
	isTestsOwnPanic := strings.HasPrefix(at, "panic!") && rustTestCode().MatchString(before)
	if !isStandardLibrary && (rustAssertion().MatchString(message) || rustAssertion().MatchString(at) || isTestsOwnPanic) {
		return testresult.Failed
	}
	return testresult.Crashed
}

func rustSourceAround(file, lineText, columnText string) (before, rest string) {
	// A place that cannot be read tells nothing.
	source, _ := os.ReadFile(file)
	line, _ := strconv.Atoi(lineText)
	column, _ := strconv.Atoi(columnText)
	lines := strings.Split(string(source), "\n")
	if line < 1 || line > len(lines) {
		return "", ""
	}
	text := []rune(strings.ReplaceAll(lines[line-1], "\t", "    ")) // as rustc counts columns
	return strings.Join(lines[:line], "\n"), string(text[min(max(column-1, 0), len(text)):])
}

// findRustFile completes a path that starts at a package or at its workspace.
func findRustFile(packageFolder, file string) string {
	for dir := packageFolder; !filepath.IsAbs(file) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
			return filepath.Join(dir, file)
		}
	}
	return file
}
