package config

import "strings"

// statement is a table's header, or a key with its value. The TOML library
// keeps positions only for syntax errors, so they are found here.
type statement struct {
	table, key           string // the key is whole, from the root
	isHeader             bool
	line                 int
	start, end           int // of its whole lines
	valueStart, valueEnd int
	innerComments        []string // those inside a value of several lines
}

var plainName = strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "")

// statements lists those of a text that is valid TOML.
func statements(source string) []statement {
	var all []statement
	table := ""
	lineEnd := func(at int) int {
		if n := strings.IndexByte(source[at:], '\n'); n >= 0 {
			return at + n + 1
		}
		return len(source)
	}
	for start, line := len(source)-len(strings.TrimPrefix(source, "\ufeff")), 1; start < len(source); {
		s := statement{line: line, start: start, end: lineEnd(start), table: table}
		text := strings.TrimSpace(source[start:s.end])
		name, _, isKey := strings.Cut(source[start:s.end], "=")
		switch {
		case strings.HasPrefix(text, "["):
			name, _, _ = strings.Cut(strings.TrimLeft(text, "["), "]")
			table = plainName.Replace(name)
			s.table, s.key, s.isHeader = table, table, true
			all = append(all, s)
		case isKey && !strings.HasPrefix(text, "#"):
			s.key = strings.TrimPrefix(table+"."+plainName.Replace(name), ".")
			s.valueStart = len(source) - len(strings.TrimLeft(source[start+len(name)+1:], " \t"))
			for last := start; s.end < len(source); last, s.end = s.end, lineEnd(s.end) {
				if (last == start || mayClose(source[last:s.end])) && isValue(source[s.valueStart:s.end]) {
					break
				}
			}
			s.findComments(source)
			all = append(all, s)
		}
		start, line = s.end, line+strings.Count(source[start:s.end], "\n")
	}
	return all
}

// mayClose reports whether a value of several lines could end on this one.
func mayClose(line string) bool {
	return strings.ContainsAny(line, "]}") || strings.Contains(line, `"""`) || strings.Contains(line, "'''")
}

// findComments tells a comment from a # in quotes by asking whether the value
// is whole without it.
func (s *statement) findComments(source string) {
	s.valueEnd = s.end
	for at := s.valueStart; at < s.valueEnd; at++ {
		switch before := source[s.valueStart:at]; {
		case source[at] != '#':
		case isValue(before):
			s.valueEnd = at
		case isValue(before + "]"):
			comment, _, _ := strings.Cut(source[at:], "\n")
			s.innerComments, at = append(s.innerComments, strings.TrimSpace(comment)), at+len(comment)
		}
	}
	s.valueEnd = s.valueStart + len(strings.TrimSpace(source[s.valueStart:s.valueEnd]))
}

// lineOf returns the line that sets a key, else that of its table, else 0.
func lineOf(source, key string) (line int) {
	for _, s := range statements(source) {
		if s.key == key || strings.HasPrefix(s.key, key+".") {
			return s.line
		}
		if strings.HasPrefix(key, s.key+".") {
			line = s.line
		}
	}
	return line
}
