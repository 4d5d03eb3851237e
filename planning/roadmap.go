package planning

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"kelix/markdown"
	"kelix/markdown/lazy"
)

// Roadmap is the parsed roadmap.md. Its zero value is a project with none.
type Roadmap struct {
	Phases []Phase

	doc        markdown.Document
	milestones []Milestone
	problems   []Problem
}

// Milestone is a group of phases.
type Milestone struct {
	ID    string
	Title string
	Line  int
}

// Phase is a step of the roadmap.
type Phase struct {
	ID           string
	Title        string
	Milestone    string
	Line         int
	Requirements []Requirement

	hasError bool // a problem in it keeps its gate open
}

// Requirement is something that must be true for a phase to close.
type Requirement struct {
	ID     string
	Text   string
	Line   int
	Verify []string
	// NoProof is set by the note "proof: none".
	NoProof bool
}

const space = `[\s\p{Zs}]`

var (
	sectionHeading = lazy.Regexp(`^((?i)phase|milestone)` + space + `+([^\s\p{Zs}:：—–]+)` + space + `*([-:：—–]*)` + space + `*(.*)$`)
	// The groups are the opening mark, the ID, the separator and the text.
	requirementStart = lazy.Regexp("^(\\*\\*|__|`|\\[)?(\\pL[\\pL\\pM\\pN]*(?:[-_.][\\pL\\pM\\pN]+)*)(?:\\*\\*|__|`|\\])?" +
		`(` + space + `*[:：—–]|` + space + `+-+` + space + `|` + space + `|$)(?:\*\*|__)?` + space + `*(.*)$`)
	misplacedProofNote = lazy.Regexp(`(?im)\bproof\s*[:=]\s*(?:none|no|off|false)\s*$`)
	looksLikeID        = lazy.Regexp(`^(?:(?i:req)[-_].+|\p{Lu}[\p{Lu}\pN]*(?:[-_][\p{Lu}\pN.]+[a-z]?)+)$`)
)

// ParseRoadmap reads a roadmap. It returns a problem only if no part of the
// file can be trusted; lesser ones come out of Assess.
func ParseRoadmap(source string) (Roadmap, *Problem) {
	doc, problem := parseFile(RoadmapFile, source)
	if problem != nil {
		return Roadmap{}, problem
	}
	r := roadmapReader{Roadmap: Roadmap{doc: doc}, phaseLines: map[string]int{}, requirementLines: map[string]int{}}
	r.problems = unclosedBlockProblems(RoadmapFile, doc, func(text string) bool {
		return sectionHeading().MatchString(fromFirstLetter(text)) || strings.HasPrefix(text, "- ")
	})
	headings := doc.Headings
	for _, item := range doc.Items {
		for ; len(headings) > 0 && headings[0].Line.Number < item.Line.Number; headings = headings[1:] {
			r.readHeading(headings[0])
		}
		if !item.Nested {
			r.readItem(item)
		}
	}
	for _, heading := range headings {
		r.readHeading(heading)
	}
	r.finish()
	return r.Roadmap, nil
}

type roadmapReader struct {
	Roadmap
	milestone        string
	level            int // of the heading of the phase being read; 0 outside one
	outsidePhases    []Requirement
	phaseLines       map[string]int
	requirementLines map[string]int
}

func (r *roadmapReader) addError(line int, cause, hint string) {
	r.problems = append(r.problems, Problem{File: Path(RoadmapFile), Line: line, Cause: cause, Hint: hint})
	if r.level > 0 {
		r.Phases[len(r.Phases)-1].hasError = true
	}
}

func (r *roadmapReader) readHeading(heading markdown.Heading) {
	kind, id, title := parseSection(heading.Text)
	if kind != "" || heading.Level <= r.level {
		r.level = 0
	}
	switch line := heading.Line.Number; {
	case kind == "milestone":
		r.milestone, r.milestones = id, append(r.milestones, Milestone{id, title, line})
	case kind == "":
	case !validID(id):
		r.addError(line, quote(id)+" cannot be a phase's ID", "use letters, digits, dots and dashes, as in P1 or 3.2")
	default:
		r.level = heading.Level
		r.Phases = append(r.Phases, Phase{ID: id, Title: title, Milestone: r.milestone, Line: line})
		if first, repeated := r.phaseLines[id]; repeated {
			r.addError(line, fmt.Sprintf("phase %s is already defined on line %d", id, first), "give each phase an ID of its own")
		}
		r.phaseLines[id] = line
	}
}

// fromFirstLetter drops the number or the emoji that a heading may start with.
func fromFirstLetter(heading string) string {
	return strings.TrimLeftFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) })
}

func parseSection(heading string) (kind, id, title string) {
	m := sectionHeading().FindStringSubmatch(fromFirstLetter(heading))
	if m == nil {
		return "", "", ""
	}
	id = strings.Trim(m[2], "`")
	if trimmed := strings.TrimRight(id, ".-"); trimmed != "" {
		id = trimmed
	}
	// "Phase Dependencies" is a heading about phases.
	if m[3] == "" && !hasDigit(id) && id != strings.ToUpper(id) {
		return "", "", ""
	}
	return strings.ToLower(m[1]), id, m[4]
}

func (r *roadmapReader) readItem(item markdown.Item) {
	requirement, labelled, ok := parseRequirement(item)
	if !ok {
		return
	}
	if r.level == 0 {
		if labelled && (looksLikeID().MatchString(requirement.ID) || requirement.ID == strings.ToUpper(requirement.ID)) {
			r.outsidePhases = append(r.outsidePhases, requirement)
		}
		return
	}
	if first, repeated := r.requirementLines[requirement.ID]; repeated {
		r.addError(requirement.Line, fmt.Sprintf("%s is already defined on line %d", requirement.ID, first), "give each requirement an ID of its own")
		return
	}
	r.requirementLines[requirement.ID] = requirement.Line
	var problems []Problem
	notes := parseNotes(r.doc, item.Body)
	requirement.Verify, problems = verifyCommands(RoadmapFile, item, notes)
	if requirement.NoProof = hasNoProofNote(notes); !requirement.NoProof && misplacedProofNote().MatchString(strings.Join([]string{requirement.Text, r.doc.Dedent(item.Body)}, "\n")) {
		r.problems = append(r.problems, Problem{
			File: Path(RoadmapFile), Line: requirement.Line, Warning: true,
			Cause: "what " + requirement.ID + " says of proof is read as prose", Hint: `to ask for no proof, write "proof: none" on an indented line of its own`,
		})
	}
	for _, problem := range problems {
		r.addError(problem.Line, problem.Cause, problem.Hint)
	}
	phase := &r.Phases[len(r.Phases)-1]
	phase.Requirements = append(phase.Requirements, requirement)
}

// parseRequirement also reports whether the ID is labelled: set off from the
// text by emphasis or punctuation.
func parseRequirement(item markdown.Item) (requirement Requirement, labelled, ok bool) {
	m := requirementStart().FindStringSubmatch(norm.NFC.String(markdown.Visible(item.Text)))
	if m == nil || !validID(m[2]) {
		return Requirement{}, false, false
	}
	id := m[2]
	labelled = m[1] != "" && m[1] != "`" || strings.TrimSpace(m[3]) != ""
	isCode := looksLikeID().MatchString(id)
	if ok = labelled && (isCode || hasDigit(id)) || isCode && hasDigit(id); !ok {
		return Requirement{}, false, false
	}
	text := []string{m[4]}
	for _, line := range item.Wrap {
		key, rest := cutNote(line.Text)
		if key == "verify" || isNoProofNote(key, rest) || key != "" && line.Indent <= item.Line.Indent {
			break
		}
		text = append(text, line.Text)
	}
	labelled = labelled || strings.HasPrefix(id, "REQ")
	return Requirement{ID: id, Text: strings.TrimSpace(strings.Join(text, " ")), Line: item.Line.Number}, labelled, true
}

// finish reports what would otherwise read as an empty plan.
func (r *roadmapReader) finish() {
	const hint = `put it under a heading such as "### Phase P1 — Title"`
	r.level = 0
	for _, stray := range r.outsidePhases {
		// An overview may repeat what the phases define.
		if r.requirementLines[stray.ID] == 0 && r.phaseLines[stray.ID] == 0 {
			r.addError(stray.Line, "requirement "+stray.ID+" is outside any phase", hint)
		}
	}
	if len(r.Phases)+len(r.milestones) == 0 && len(r.problems) == 0 && len(r.doc.Items)+len(r.doc.Headings) > 1 {
		r.problems = append(r.problems, Problem{
			File: Path(RoadmapFile), Line: 1, Cause: "the roadmap has no phase, so it gates nothing", Hint: `start each with a heading such as "### Phase P1 — Title"`, Warning: true,
		})
	}
}
