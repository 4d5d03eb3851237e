package testrunner

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"kelix/internal/testresult"
)

// createLog makes a file for what one call of a runner prints, so that a call that is
// killed leaves its results so far. The first line is JSON that describes the call.
func createLog[Header goCall | cargoCall](c call, pattern string, header Header) (*os.File, error) {
	file, err := c.createResult(pattern)
	if err != nil {
		return nil, err
	}
	return file, json.NewEncoder(file).Encode(header)
}

// logReader turns the lines of one call into its report.
type logReader interface {
	take(line string)
	report() testresult.Report
}

// readLogs joins the reports of all calls. A test that had one outcome several times is in it once.
func readLogs[Header goCall | cargoCall](s *session, pattern string, newReader func(Header) logReader) (report testresult.Report) {
	for _, name := range s.resultFiles(pattern) {
		file, err := os.Open(name)
		if err != nil {
			continue
		}
		var header Header
		text := bufio.NewReader(file)
		if first, err := text.ReadBytes('\n'); err == nil && json.Unmarshal(first, &header) == nil {
			reader := newReader(header)
			lines := &lineWriter{take: reader.take}
			_, _ = io.Copy(lines, text) // what was read still holds
			lines.flush()
			report.Add(reader.report())
		}
		file.Close()
	}
	if s.Request.SelectionOnly {
		report.Tests, report.Unloaded = nil, nil
	}
	seen := map[[2]string]bool{}
	report.Tests = slices.DeleteFunc(report.Tests, func(test testresult.Test) bool {
		key := [2]string{test.Name, string(test.Outcome)}
		isRepeated := seen[key]
		seen[key] = true
		return isRepeated
	})
	slices.SortStableFunc(report.Tests, func(a, b testresult.Test) int { return strings.Compare(a.File, b.File) })
	return report
}

// excerpt keeps the start and the end of a failure's text.
type excerpt struct {
	start, end string
	isCut      bool
}

func (e *excerpt) add(text string) {
	const half = 2000
	room := min(half-len(e.start), len(text))
	e.start, e.end = e.start+text[:room], e.end+text[room:]
	if len(e.end) > half {
		e.end, e.isCut = e.end[len(e.end)-half:], true
	}
}

func (e *excerpt) String() string {
	gap := ""
	if e.isCut {
		gap = "\n...\n"
	}
	return strings.TrimSpace(strings.ToValidUTF8(e.start+gap+e.end, ""))
}
