package prompt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"kelix/markdown/lazy"
)

const (
	cutMark = "\n[... output cut ...]\n"
	// longestLine is as much of a line from the middle as is read and shown.
	longestLine = 300
)

// Excerpt cuts a program's output to at most limit bytes. It keeps the start, where
// compilers put the first error, more of the end, and the lines between that tell of a failure.
func Excerpt(output string, limit int) string {
	output = strings.TrimSpace(validText(output))
	if len(output) <= limit {
		return output
	}
	head, tail, between := (limit-len(cutMark))/3, (limit-len(cutMark))*2/3, cutMark
	if room := (limit - 2*len(cutMark)) / 2; room > 0 {
		// A line that either cut would split belongs to the middle, unless it is a long one.
		from, to := room/3, len(output)-room*2/3
		if start := strings.LastIndexByte(output[:from], '\n') + 1; from-start < longestLine {
			from = start
		}
		if end := strings.IndexByte(output[to:], '\n'); end >= 0 && end < longestLine {
			to += end + 1
		}
		if found := failingLines(output[from:to], room); found != "" {
			head, tail, between = max(0, from-1), len(output)-to, cutMark+found+cutMark
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(output[:head]+between+output[len(output)-tail:], ""))
}

// interest ranks a line of output, the most wanted first.
type interest int

const (
	statesFailure interest = iota
	nearFailure
	hintsAtFailure
	standsOut // among lines that mostly repeat
	noise
)

var (
	colours     = lazy.Regexp(`\x1b\[[0-9;]*m`)
	passLine    = lazy.Regexp(`^\W*(ok\b|PASS|RUN\b|DEBUG\b|INFO\b|debug:|info:)|\b(PASSED|ok$)|[✓✔]`)
	failureLine = lazy.Regexp(`\bFAIL|^\W*(not ok|E {2}|panic:|(?i:fatal|fail(ed|ure)?)\b)|[✗✘✕✖×●]|Traceback|panicked|Segmentation|(?i:\berror( ?\w*\d|\[\w+\])?:)|\w(Error|Exception)(:|$)`)
	failureWord = lazy.Regexp(`(?i)\b(fail|error|fatal|panic|assert|(un)?expected|want|mismatch|undefined|cannot|not found|timed out)`)
)

// failingLines returns, in their order, the lines of most interest that fit in the room.
func failingLines(output string, room int) string {
	const gap = "[...]\n"
	lines := strings.Split(output, "\n")
	ranks := rankLines(lines)
	var order, kept []int
	for i, rank := range ranks {
		if rank != noise {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	for _, i := range order {
		line := colours().ReplaceAllString(lines[i][:min(len(lines[i]), longestLine)], "")
		if len(kept) == 0 {
			line = line[:min(len(line), max(0, room-len(gap)-1))]
		}
		if room -= len(line) + len(gap) + 1; room < 0 {
			break
		}
		lines[i], kept = line, append(kept, i)
	}
	slices.Sort(kept)
	var out strings.Builder
	for n, i := range kept {
		if n > 0 && kept[n-1] != i-1 {
			out.WriteString(gap)
		}
		out.WriteString(lines[i] + "\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// rankLines takes lines that differ only in their numbers for repeats, so that
// a flood of one error does not crowd out another.
func rankLines(lines []string) []interest {
	const mostRepeats, before, after = 3, 2, 6
	shapes, counts := make([]string, len(lines)), map[string]int{}
	for i, line := range lines {
		shapes[i] = strings.Join(strings.FieldsFunc(line[:min(len(line), longestLine)], unicode.IsDigit), "")
		counts[shapes[i]]++
	}
	ranks, seen := slices.Repeat([]interest{noise}, len(lines)), map[string]int{}
	for i, line := range lines {
		if seen[shapes[i]]++; seen[shapes[i]] > mostRepeats || strings.HasPrefix(line, "[...") {
			continue
		}
		switch line = colours().ReplaceAllString(line[:min(len(line), longestLine)], ""); {
		case passLine().MatchString(line) && !strings.Contains(line, "FAIL"):
		case failureLine().MatchString(line):
			for near := max(0, i-before); near < min(len(lines), i+after+1); near++ {
				if counts[shapes[near]] <= mostRepeats {
					ranks[near] = min(ranks[near], nearFailure)
				}
			}
			ranks[i] = statesFailure
		case failureWord().MatchString(line):
			ranks[i] = min(ranks[i], hintsAtFailure)
		case counts[shapes[i]] == 1 && len(counts)*4 < len(lines):
			ranks[i] = min(ranks[i], standsOut)
		}
	}
	return ranks
}
