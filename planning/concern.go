package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
)

// ConcernKind sorts the reasons to look at a change.
type ConcernKind string

// The kinds of concern. The first three follow from a proof, and receipts store the others.
const (
	NotProved    ConcernKind = "unproved"
	ChangedTest  ConcernKind = "changed-tests"
	MissedMutant ConcernKind = "mutant"

	Finding        ConcernKind = "finding" // of a reviewer, on work that landed all the same
	ReworkFinding  ConcernKind = "rework"  // for which landed work was sent back
	WeakenedTest   ConcernKind = "weakened"
	LowConfidence  ConcernKind = "confidence"
	ContractChange ConcernKind = "contract"
	SensitiveFile  ConcernKind = "sensitive"
	BuildFile      ConcernKind = "build"
	NewDependency  ConcernKind = "dependency"
	FlakyPass      ConcernKind = "flaky"
)

// Concern is one reason to look at a change.
type Concern struct {
	Kind ConcernKind `json:"kind"`
	// Text is a whole statement on one line. A finding's is as in "major: cart.go:12: the total ignores the discount".
	Text string `json:"text"`
}

func (c Concern) String() string {
	switch c.Kind {
	case Finding:
		return "open finding, " + c.Text
	case ReworkFinding:
		return "sent back for a finding, " + c.Text
	default:
		return c.Text
	}
}

// IsFinding reports whether the words are a reviewer's.
func (c Concern) IsFinding() bool { return c.Kind == Finding || c.Kind == ReworkFinding }

// Severity is "critical", "major" or "minor" for a finding that has one, and otherwise "".
func (c Concern) Severity() string {
	if word, _, _ := strings.Cut(c.Text, ": "); c.IsFinding() && slices.Contains([]string{"critical", "major", "minor"}, word) {
		return word
	}
	return ""
}

// IsOfProof reports whether a proof has the concern among its own.
func (c Concern) IsOfProof() bool {
	return c.Kind == NotProved || c.Kind == ChangedTest || c.Kind == MissedMutant
}

// Risk orders concerns: the higher, the sooner a person should look.
func (c Concern) Risk() int {
	const criticalFinding, minorFinding, unchangedProgram = 100, 20, 10
	switch {
	case c.Severity() == "critical":
		return criticalFinding
	case c.Severity() == "minor":
		return minorFinding
	case c.Kind == NotProved && isProgramUnchanged(strings.TrimPrefix(c.Text, notProvedPrefix)):
		return unchangedProgram
	}
	return cmp.Or(risks[c.Kind], minorFinding) // a later version may have added the kind
}

var risks = map[ConcernKind]int{
	ReworkFinding: 95, Finding: 90, ChangedTest: 80, WeakenedTest: 80, SensitiveFile: 70, BuildFile: 65, NewDependency: 60,
	LowConfidence: 55, NotProved: 50, MissedMutant: 40, ContractChange: 35, FlakyPass: 30,
}

// WorstFirst sorts concerns by their risk, and drops the repeated ones.
func WorstFirst(concerns []Concern) (sorted []Concern) {
	for _, concern := range concerns {
		if !slices.Contains(sorted, concern) {
			sorted = append(sorted, concern)
		}
	}
	slices.SortStableFunc(sorted, func(a, b Concern) int { return b.Risk() - a.Risk() })
	return sorted
}

// CompareRisk puts first the work whose worst concern is worse, and then goes by the next. Each list is worst first.
func CompareRisk(a, b []Concern) int {
	return slices.CompareFunc(b, a, func(x, y Concern) int { return x.Risk() - y.Risk() })
}

var fileAndLine = lazy.Regexp("([^\\s:`'\"(\\[]+):(\\d{1,9})\\b")

// LineIn returns the line of a file that the concern names, as in "cart.go:12", or 0.
// The name may lack its first folders, as a reviewer's often does.
func (c Concern) LineIn(file string) int {
	for _, match := range fileAndLine().FindAllStringSubmatchIndex(c.Text, -1) {
		name := strings.TrimPrefix(c.Text[match[2]:match[3]], "./")
		hasSpaces := strings.Contains(file, " ") && strings.HasSuffix(c.Text[:match[3]], file)
		if hasSpaces || strings.HasSuffix("/"+file, "/"+name) {
			line, _ := strconv.Atoi(c.Text[match[4]:match[5]]) // the pattern has made sure
			return line
		}
	}
	return 0
}

const (
	notProvedPrefix    = "not proved: "
	missedMutantPrefix = "missed mutant, "
)

// Concerns returns what the proof leaves in doubt. It is nil for nil.
func (p *Proof) Concerns() (concerns []Concern) {
	if p == nil {
		return nil
	}
	if p.Grade == Checked {
		concerns = append(concerns, Concern{NotProved, notProvedPrefix + p.Reason})
	}
	if len(p.ChangedTests) > 0 {
		concerns = append(concerns, Concern{ChangedTest, "it changes tests that passed before: " + List(p.ChangedTests)})
	}
	for _, mutant := range p.Mutants.Missed {
		concerns = append(concerns, Concern{MissedMutant, missedMutantPrefix + mutant.String()})
	}
	return concerns
}

func isProgramUnchanged(reason string) bool {
	return reason == NothingChanged || strings.HasPrefix(reason, NoCodeChanged)
}

// Reasons puts concerns in words. Missed mutants are one reason, however many they are.
func Reasons(concerns []Concern) (reasons []string) {
	var missed []string
	at := 0
	for _, concern := range concerns {
		if concern.Kind == MissedMutant {
			at, missed = len(reasons), append(missed, strings.TrimPrefix(concern.Text, missedMutantPrefix))
		} else {
			reasons = append(reasons, concern.String())
		}
	}
	if len(missed) == 1 {
		return slices.Insert(reasons, at, "its tests missed a mutant: "+missed[0])
	} else if len(missed) > 1 {
		return slices.Insert(reasons, at, fmt.Sprintf("its tests missed %d mutants: %s", len(missed), List(missed)))
	}
	return reasons
}
