package testrunner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/internal/testresult"
)

// nodeRecord is a line that javascript/session.cjs writes. The first of a file has only Call and Selects.
type nodeRecord struct {
	Call    int // the process that the command started, which may have one child for each file
	Selects bool

	Key      string // a record replaces an earlier one with its key
	Tests    []nodeResult
	Unloaded *struct {
		File    string
		Failure nodeFailure
	}
}

type nodeResult struct {
	Name, Title, Case string // Name lacks the file
	File              string // that the runner started
	Source            string // the file that defines the test, if that is known
	State             string
	Failure           nodeFailure
}

// parseNodeRecords leaves out what was replaced, and a line that a killed process did not finish.
func parseNodeRecords(data []byte) (records []nodeRecord) {
	places := map[string]int{}
	for line := range bytes.Lines(data) {
		var record nodeRecord
		if json.Unmarshal(line, &record) != nil {
			continue
		}
		if place, isKnown := places[record.Key]; isKnown {
			records[place] = record
		} else {
			places[record.Key], records = len(records), append(records, record)
		}
	}
	return records
}

// nodeReader turns one runner's records into a report.
type nodeReader struct {
	*session
	runner  string
	sources map[string]string
}

func readNodeResults(s *session, runner, prefix string) (report testresult.Report) {
	reader := nodeReader{s, runner, map[string]string{}}
	selects, hasRun := map[int]bool{}, map[int]bool{}
	for _, file := range s.resultFiles(prefix + "-*.jsonl") {
		data, _ := os.ReadFile(file) // it then has no records
		records := parseNodeRecords(data)
		for _, record := range records {
			call := records[0].Call
			report.Runners, selects[call] = []string{runner}, selects[call] || record.Selects
			for _, result := range record.Tests {
				test := reader.testOf(result)
				report.Tests, hasRun[call] = append(report.Tests, test), hasRun[call] || test.Outcome != testresult.Skipped
			}
			if unloaded := record.Unloaded; unloaded != nil {
				report.Unloaded = append(report.Unloaded, testresult.Unloaded{Name: s.fromRoot(unloaded.File), Output: reader.withoutRoot(unloaded.Failure.output())})
			}
		}
	}
	for call, isSelecting := range selects {
		report.Add(testresult.Report{Selects: isSelecting, SelectsNone: isSelecting && !hasRun[call], HasRun: hasRun[call]})
	}
	slices.SortStableFunc(report.Tests, func(a, b testresult.Test) int { return cmp.Compare(a.File, b.File) })
	slices.SortStableFunc(report.Unloaded, func(a, b testresult.Unloaded) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

func (r nodeReader) testOf(result nodeResult) testresult.Test {
	file := r.fromRoot(result.File)
	test := testresult.Test{Runner: r.runner, Name: file, Title: r.withoutRoot(result.Title), Case: r.withoutRoot(result.Case), File: file}
	if result.Name != "" {
		test.Name += " > " + r.withoutRoot(result.Name)
	}
	// A file may import its tests from another. A helper that only calls test() for it lacks the title.
	if source := r.fromRoot(result.Source); result.Source != "" && source != file && !isInstalled(source) &&
		!isQuotedIn(r.source(result.File), result.Title) && isQuotedIn(r.source(result.Source), result.Title) {
		test.File, test.Selector = source, file
	} else if template := templateOf(result.Title, r.source(result.File)); template != "" && result.Name != "" {
		test.Title, test.Case = template, " > "+test.Title+test.Case
	}
	switch result.State {
	case "passed":
		test.Outcome = testresult.Passed
	case "skipped":
		test.Outcome = testresult.Skipped
	case "failed":
		test.Outcome, test.Output = result.Failure.outcome(r.source), r.withoutRoot(result.Failure.output())
	default:
		test.Outcome, test.Output = testresult.Crashed, "the test started and did not end"
	}
	return test
}

func (r nodeReader) source(file string) string {
	if _, isRead := r.sources[file]; !isRead {
		r.sources[file] = textOf(os.DirFS(filepath.Dir(file)), filepath.Base(file))
	}
	return r.sources[file]
}

func (r nodeReader) withoutRoot(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	resolved, _ := filepath.EvalSymlinks(r.Root) // Node gives either form
	return strings.NewReplacer(cmp.Or(resolved, r.Root)+"/", "", r.Root+"/", "").Replace(text)
}

func isInstalled(file string) bool { return strings.Contains("/"+file, "/node_modules/") }
