package testrunner

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

var (
	cargoHeading = lazy.Regexp(`^(?:   Doc-tests (\S+)$|     Running (.*))`)
	cargoUnbuilt = lazy.Regexp("^error: (?:could not compile|failed to run custom build command for) `([^` ]+)")
	cargoStart   = lazy.Regexp(`^running (\d+) tests?$`)
	// cargoResult may follow text without a line break, and a test's own text may come before its result.
	cargoResult  = lazy.Regexp(`test (\S+|\S.*? - .*?\(line \d+\))(?: - should panic| - compile fail| - compile)? \.\.\. (ok$|FAILED\b|ignored\b)?`)
	cargoStuck   = lazy.Regexp(`^(?:test (\S+) has been running for over|thread '(\S+)'.* has overflowed its stack)`)
	cargoOutput  = lazy.Regexp(`^---- (.+) stdout ----$`)
	cargoSummary = lazy.Regexp(`^test result: \w+\. (\d+) passed; (\d+) failed`)
	cargoDocTest = lazy.Regexp(`^(.+?) - (.*?) ?\(line (\d+)\)$`)
)

// cargoResults follows the text of one call. Cargo announces each program on stderr, which then reports on stdout.
type cargoResults struct {
	cargoCall
	session   *session
	artifacts []cargoArtifact
	headings  []string // the line for each program that was started
	runs      []*cargoRun
	// depth counts the reports that are open, since a test may print that of its own call of cargo.
	depth    int
	errors   excerpt
	unloaded []string
	// panics holds, by thread, those that --nocapture let through.
	panics    map[string]*excerpt
	lastPanic *excerpt
}

type cargoArtifact struct {
	Manifest   string `json:"manifest_path"`
	Executable string
	Target     cargoTarget
	Profile    struct{ Test bool }
}

// cargoRun is the report of one program.
type cargoRun struct {
	heading, total   int
	results          map[string]string // "ok", "FAILED", "ignored", or "" for one that only started
	outputs          map[string]*excerpt
	output           *excerpt // that is being read
	failures         []string // in the list before the summary
	areResultsOver   bool
	hasEnded, hasRun bool
}

func newCargoResults(s *session, header cargoCall) *cargoResults {
	return &cargoResults{cargoCall: header, session: s, panics: map[string]*excerpt{}}
}

func (r *cargoResults) take(line string) {
	isStdout := strings.HasPrefix(line, fromStdout)
	line = strings.TrimSuffix(line[1:], "\n")
	if len(r.runs) == 0 && strings.HasPrefix(line, cargoMessage) {
		var artifact cargoArtifact
		if json.Unmarshal([]byte(line), &artifact) == nil && artifact.Manifest != "" {
			r.artifacts = append(r.artifacts, artifact)
		}
		return
	}
	line = ansi.Strip(line)
	if !isStdout || r.IsMerged {
		r.takeStderr(line)
	}
	if isStdout {
		r.takeStdout(line)
	}
}

func (r *cargoResults) takeStderr(line string) {
	if cargoHeading().MatchString(line) && (r.depth == 0 || !r.IsMerged || r.artifactOf(line).Manifest != "") && !isCompilerCall(line) {
		if r.headings = append(r.headings, line); r.IsMerged {
			r.depth = 0
		}
	}
	if len(r.headings) == 0 && (r.errors.start != "" || strings.HasPrefix(line, "error")) {
		r.errors.add(line + "\n")
		if match := cargoUnbuilt().FindStringSubmatch(line); match != nil && !slices.Contains(r.unloaded, match[1]) {
			r.unloaded = append(r.unloaded, match[1])
		}
	}
	if match := rustPanic().FindStringSubmatch(line); match != nil {
		r.lastPanic = &excerpt{}
		r.panics[match[1]] = r.lastPanic
	} else if line == "" || strings.HasPrefix(line, "test ") {
		r.lastPanic = nil
	}
	if r.lastPanic != nil {
		r.lastPanic.add(line + "\n")
	}
}

// isCompilerCall tells the other programs that cargo -v announces from those with tests.
func isCompilerCall(heading string) bool {
	return strings.Contains(heading, " --crate-name ") || strings.Contains(heading, "/build-script-")
}

func (r *cargoResults) takeStdout(line string) {
	if match := cargoStart().FindStringSubmatch(line); match != nil {
		if r.depth++; r.depth == 1 {
			total, _ := strconv.Atoi(match[1]) // too large a number is the largest
			r.runs = append(r.runs, &cargoRun{heading: len(r.headings) - 1, total: total, results: map[string]string{}, outputs: map[string]*excerpt{}})
		}
		return
	}
	summary := cargoSummary().FindStringSubmatch(line)
	switch {
	case r.depth == 0:
	case summary != nil:
		if r.depth--; r.depth == 0 {
			run := r.runs[len(r.runs)-1]
			run.hasEnded, run.hasRun = true, summary[1] != "0" || summary[2] != "0"
		}
	case r.depth == 1:
		r.runs[len(r.runs)-1].take(line)
	}
}

func (run *cargoRun) take(line string) {
	if match := cargoOutput().FindStringSubmatch(line); match != nil {
		run.output = &excerpt{}
		run.outputs[match[1]] = run.output
		return
	}
	switch {
	case line == "failures:" || line == "successes:":
		run.areResultsOver, run.output, run.failures = len(run.results) >= run.total, nil, nil
		if line == "failures:" {
			run.failures = []string{}
		}
	case run.output != nil:
		run.output.add(line + "\n")
	case run.failures != nil && strings.HasPrefix(line, "    "):
		run.failures = append(run.failures, strings.TrimSpace(line))
	case !run.areResultsOver:
		for _, match := range cargoResult().FindAllStringSubmatch(line, -1) {
			run.results[match[1]] = match[2]
		}
		if match := cargoStuck().FindStringSubmatch(line); match != nil {
			run.results[match[1]+match[2]] = ""
		}
	}
}

func (r *cargoResults) artifactOf(heading string) cargoArtifact {
	library, isDocs := strings.CutPrefix(heading, "   Doc-tests ")
	for _, a := range slices.Backward(r.artifacts) { // a dependency of the same name is built first
		program := "/" + filepath.Base(a.Executable)
		if isDocs && a.Target.isLibrary() && a.Target.crate() == strings.ReplaceAll(library, "-", "_") ||
			!isDocs && a.Executable != "" && a.Profile.Test && strings.Contains(heading, program) {
			return a
		}
	}
	return cargoArtifact{}
}

// pairByOrder gives each run its heading where the streams are apart. It fails if some program made no report.
func (r *cargoResults) pairByOrder() bool {
	firstDocs := slices.IndexFunc(r.headings, func(heading string) bool { return strings.HasPrefix(heading, "   Doc-tests ") })
	programs := len(r.headings)
	if firstDocs >= 0 {
		programs = firstDocs
	}
	for i, run := range r.runs {
		// Examples come last, in one or two reports for a library, and name their own files.
		if run.heading = min(i, firstDocs); i < programs {
			run.heading = i
		}
		if run.total > 0 && run.hasDocTests() != (i >= programs) {
			return false
		}
	}
	return len(r.runs) >= len(r.headings)
}

func (run *cargoRun) hasDocTests() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(run.results)), cargoDocTest().MatchString)
}

func (r *cargoResults) report() testresult.Report {
	report := testresult.Report{Runners: []string{cargoTest{}.name()}, Selects: r.Selects}
	// A program with a harness of its own may have run the test without a word.
	report.HasRun = len(r.runs) < len(r.headings) || slices.ContainsFunc(r.runs, func(run *cargoRun) bool { return run.hasRun || !run.hasEnded })
	report.SelectsNone = r.Selects && !r.IsNarrowed && len(r.runs) > 0 && !report.HasRun
	for _, name := range r.unloaded {
		report.Unloaded = append(report.Unloaded, testresult.Unloaded{Name: name, Output: r.errors.String()})
	}
	if !r.IsMerged && !r.pairByOrder() {
		return report
	}
	var examples []cargoExample
	for _, run := range r.runs {
		if run.heading < 0 {
			continue
		}
		switch artifact := r.artifactOf(r.headings[run.heading]); {
		case artifact.Manifest == "" || len(run.results) == 0:
		case artifact.Executable != "" && !run.hasDocTests():
			report.Tests = append(report.Tests, r.testsOf(run, artifact)...)
		case run.hasEnded: // an example's number depends on the others
			examples = append(examples, r.examplesOf(run, artifact)...)
		}
	}
	report.Tests = append(report.Tests, numberExamples(examples)...)
	return report
}

func (r *cargoResults) testsOf(run *cargoRun, artifact cargoArtifact) (tests []testresult.Test) {
	crate, prefix := readRustCrate(artifact.Target.Source), artifact.Target.prefix(r.session)
	for _, name := range slices.Sorted(maps.Keys(run.results)) {
		file, title, itsCase := crate.locate(name)
		if len(run.results) > run.total && !crate.functions[strings.TrimSuffix(name, itsCase)] {
			continue // some test printed what looks like a result
		}
		test := r.resultOf(run, name, artifact)
		test.Name, test.Title, test.Case, test.File = prefix+name, title, itsCase, r.session.fromRoot(file)
		tests = append(tests, test)
	}
	return tests
}

func (r *cargoResults) resultOf(run *cargoRun, name string, artifact cargoArtifact) testresult.Test {
	test := testresult.Test{Runner: cargoTest{}.name(), Outcome: testresult.Passed}
	switch result := run.results[name]; {
	case result == "ignored":
		test.Outcome = testresult.Skipped
	case result == "FAILED", slices.Contains(run.failures, name), result == "" && !run.hasEnded:
		test.Output = cmp.Or(run.outputs[name], r.panics[name], &excerpt{}).String()
		test.Outcome = rustFailureOf(test.Output, filepath.Dir(artifact.Manifest))
	}
	return test
}

// cargoExample is a test in a doc comment.
type cargoExample struct {
	testresult.Test
	line int
}

func (r *cargoResults) examplesOf(run *cargoRun, artifact cargoArtifact) (examples []cargoExample) {
	for name := range run.results {
		match := cargoDocTest().FindStringSubmatch(name)
		if match == nil {
			continue
		}
		test, item := r.resultOf(run, name, artifact), match[2]
		test.File = r.session.fromRoot(findRustFile(filepath.Dir(artifact.Manifest), match[1]))
		test.Name, test.Title = test.File+" - "+cmp.Or(item, "(crate)"), item[strings.LastIndex(item, ":")+1:]
		test.Selector, _, _ = strings.Cut(cmp.Or(item, filepath.Base(test.File)), " ") // rustdoc splits a filter at spaces
		line, _ := strconv.Atoi(match[3])                                              // too large a number is the largest
		examples = append(examples, cargoExample{test, line})
	}
	return examples
}

// numberExamples tells the examples of one item apart by their order, since their lines move with every edit.
func numberExamples(examples []cargoExample) (tests []testresult.Test) {
	slices.SortFunc(examples, func(a, b cargoExample) int { return cmp.Or(strings.Compare(a.Name, b.Name), a.line-b.line) })
	counts := map[string]int{}
	for _, example := range examples {
		if counts[example.Name]++; counts[example.Name] > 1 {
			example.Case = " #" + strconv.Itoa(counts[example.Name])
			example.Name += example.Case
		}
		tests = append(tests, example.Test)
	}
	return tests
}
