package site

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"kelix/loop/fault"
	"kelix/loop/ledger"
	"kelix/loop/secret"
	"kelix/planning"
)

// Written is an agent's result file. Every field is optional.
type Written struct {
	Status          string   `json:"status"`
	Summary         string   `json:"summary"`
	Question        string   `json:"question"`
	Confidence      string   `json:"confidence"`
	ContractChanged Affirmed `json:"contract_changed"`
	Proposals       []string `json:"proposals"`
	Lessons         []string `json:"lessons"`
	NoTest          string   `json:"no_test"`

	Verdict  planning.Verdict `json:"verdict"`
	Findings []Remark         `json:"findings"`
	ledger.Diagnosis
	Decisions []planning.Decision `json:"decisions"`
	Tests     []TestFiles         `json:"tests"`
}

// TestFiles is what a tester has written for one requirement.
type TestFiles struct {
	Requirement string   `json:"req"`
	Files       []string `json:"files"`
}

// Paths returns the files' paths in their shortest form.
func (t TestFiles) Paths() (paths []string) {
	for _, file := range t.Files {
		paths = append(paths, path.Clean(strings.TrimSpace(file)))
	}
	return paths
}

// isNo reports whether an agent's word says that there is nothing to tell.
func isNo(word string) bool {
	return slices.Contains([]string{"false", "null", "no", "none", "0", "", "[]", "{}"}, strings.ToLower(strings.Trim(word, `" `)))
}

// Affirmed is true for anything but a no, since an agent may say what changed
// where it was asked whether.
type Affirmed bool

// UnmarshalJSON reads any value.
func (a *Affirmed) UnmarshalJSON(data []byte) error {
	*a = Affirmed(!isNo(string(data)))
	return nil
}

// Remark is one finding of a reviewer's.
type Remark struct {
	Task     string `json:"task"`
	Severity string `json:"severity"`
	Text     string `json:"text"`
	// File and Line say where, if the reviewer does.
	File string     `json:"file,omitempty"`
	Line LineNumber `json:"line,omitempty"`
}

// LineNumber also takes a text or a range, of which it keeps the first number.
type LineNumber int

// UnmarshalJSON reads any value.
func (n *LineNumber) UnmarshalJSON(data []byte) error {
	if numbers := strings.FieldsFunc(string(data), func(r rune) bool { return r < '0' || r > '9' }); len(numbers) > 0 {
		line, _ := strconv.ParseInt(numbers[0], 10, 32) // too large a number is no line of any file
		*n = LineNumber(line)
	}
	return nil
}

// UnmarshalJSON also takes a bare text, and keeps what it can of anything else.
func (f *Remark) UnmarshalJSON(data []byte) error {
	type fields Remark
	if json.Unmarshal(data, &f.Text) != nil {
		_ = json.Unmarshal(data, (*fields)(f)) // a field of the wrong type leaves the others
	}
	return nil
}

// IsCritical reports whether the finding overrides an acceptance.
func (f Remark) IsCritical() bool { return f.Severity == "critical" }

// Tidy makes the result free of secrets, and its keywords lower case.
func (r *Result) Tidy(secrets secret.Set) {
	texts := []*string{&r.Reason, &r.Text, &r.Summary, &r.Question, &r.Diagnosis.Diagnosis, &r.Guidance, &r.NoTest}
	words := []*string{&r.Status, &r.Confidence, (*string)(&r.Verdict)}
	for _, list := range [][]string{r.Proposals, r.Lessons} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range r.Findings {
		texts, words = append(texts, &r.Findings[i].Text, &r.Findings[i].Task, &r.Findings[i].File), append(words, &r.Findings[i].Severity)
	}
	for _, text := range slices.Concat(texts, words) {
		*text = strings.TrimSpace(secrets.Scrub(*text))
	}
	for _, word := range words {
		*word = strings.ToLower(*word)
	}
	if isNo(r.NoTest) || slices.Contains([]string{"n/a", "-", "true", "yes"}, strings.ToLower(r.NoTest)) {
		r.NoTest = "" // it has to be a reason
	}
}

// NeverStarted reports a wrapper that cannot find the real agent or a file that the sandbox hides, and so fails
// before any model answers.
func (r Result) NeverStarted() bool {
	return r.Ending == Failed && (r.Exit.CannotRun() || r.Exit.IsPathDenied) && r.Exit.AtOnce()
}

// StartFault is the fault of an agent that never started.
func (r Result) StartFault(output string) error {
	return fault.New(fault.Setup, "the agent could not start: it "+r.Exit.String(), r.Exit.Hint(PathHint)).With(output)
}
