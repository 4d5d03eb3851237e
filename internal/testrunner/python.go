package testrunner

import (
	"bytes"
	"embed"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"kelix/internal/testresult"
	"kelix/markdown/lazy"
)

// Python's runners are reached through a sitecustomize module on PYTHONPATH. Where a
// command loses that variable, they report nothing and run as they would without kelix.
const (
	pythonFolder = "python"
	pythonPath   = "PYTHONPATH"
)

var (
	//go:embed python/*.py
	pythonFiles embed.FS

	// A wrapper puts the folder back for a command such as "PYTHONPATH=src pytest".
	pythonPrograms  = []string{"python", "python3", "pytest", "coverage"}
	pythonLaunchers = []string{"uv", "poetry"}

	mayBeEmpty = lazy.Regexp(`^["']*(?:\$\{?\w+\}?)?["']*$`)
	// Both runners have -k, also after other short flags.
	keywordFlag = lazy.Regexp(`(?:^|[\s"'=(,])-[bcflqsvx]*k`)
)

func init() {
	for _, program := range slices.Concat(pythonPrograms, pythonLaunchers) {
		wrappers[program] = func(c call) int {
			// A launcher may take an unset variable from a file.
			if os.Getenv(pythonPath) != "" || slices.Contains(pythonPrograms, program) {
				_ = os.Setenv(pythonPath, withPythonFolder(c.Support, os.Getenv(pythonPath))) // without it nothing is reported
			}
			return c.passOn()
		}
	}
}

func withPythonFolder(support, list string) string {
	ours := filepath.Join(support, pythonFolder)
	others := slices.DeleteFunc(filepath.SplitList(list), func(dir string) bool { return dir == ours })
	return strings.Join(append([]string{ours}, others...), string(filepath.ListSeparator))
}

// keepPythonFolder puts the folder into each PYTHONPATH that a shell command's own text sets,
// since no wrapper stands before a program that is called by its path.
func keepPythonFolder(support, text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	folder, quoteErr := syntax.Quote(filepath.Join(support, pythonFolder), syntax.LangPOSIX)
	if err != nil || quoteErr != nil {
		return text
	}
	var places []int
	syntax.Walk(file, func(node syntax.Node) bool {
		// After a value that is empty, the separator would add the current folder.
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Name.Value == pythonPath && assign.Value != nil && !assign.Append {
			if start := assign.Value.Pos().Offset(); !mayBeEmpty().MatchString(text[start:assign.Value.End().Offset()]) {
				places = append(places, int(start))
			}
		}
		return true
	})
	for _, at := range slices.Backward(places) {
		text = text[:at] + folder + string(filepath.ListSeparator) + text[at:]
	}
	return text
}

// attachPython serves both of Python's runners.
func attachPython(s *session) {
	if s.files[path.Join(pythonFolder, "sitecustomize.py")] != "" {
		return
	}
	entries, _ := pythonFiles.ReadDir(pythonFolder) // it is embedded
	for _, entry := range entries {
		name := path.Join(pythonFolder, entry.Name())
		s.addFile(name, textOf(pythonFiles, name))
	}
	s.wrap(slices.Concat(pythonPrograms, pythonLaunchers)...)
	if !s.sources().needsUnset(pythonPath) {
		s.extend(pythonPath, string(filepath.ListSeparator), func() string { return filepath.Join(s.Support, pythonFolder) })
	}
}

// readPython reads what each process of a runner has written.
func readPython(s *session, runner string) (report testresult.Report) {
	for _, file := range s.resultFiles(runner + "-*.jsonl") {
		data, _ := os.ReadFile(file) // then it has told nothing
		one := parsePython(runner, data)
		// Each of xdist's workers loads every file.
		one.Unloaded = slices.DeleteFunc(one.Unloaded, func(u testresult.Unloaded) bool {
			return slices.ContainsFunc(report.Unloaded, func(known testresult.Unloaded) bool { return known.Name == u.Name })
		})
		report.Add(one)
	}
	return report
}

// pythonRecord is one line of a runner's file. It has one of its fields.
type pythonRecord struct {
	Started, Ended *testresult.Test
	Unloaded       *testresult.Unloaded
	Selects        bool
	Ran            bool // a test that was not skipped, or a whole suite unwatched
}

func parsePython(runner string, data []byte) testresult.Report {
	report := testresult.Report{Runners: []string{runner}}
	running := map[string]int{}
	hasRun := false
	for line := range bytes.Lines(data) {
		var record pythonRecord
		if json.Unmarshal(line, &record) != nil {
			continue // the process was killed as it wrote
		}
		switch {
		case record.Started != nil:
			test := *record.Started
			test.Runner, test.Outcome, test.Output = runner, testresult.Crashed, "the process ended during this test"
			running[test.Name], report.Tests = len(report.Tests), append(report.Tests, test)
		case record.Ended != nil:
			record.Ended.Runner = runner
			if i, ok := running[record.Ended.Name]; ok {
				report.Tests[i] = *record.Ended
			} else {
				report.Tests = append(report.Tests, *record.Ended)
			}
			delete(running, record.Ended.Name)
		case record.Unloaded != nil:
			report.Unloaded = append(report.Unloaded, *record.Unloaded)
		}
		report.Selects, hasRun = report.Selects || record.Selects, hasRun || record.Ran
	}
	report.HasRun = hasRun || len(running) > 0
	report.SelectsNone = report.Selects && !report.HasRun
	return report
}
