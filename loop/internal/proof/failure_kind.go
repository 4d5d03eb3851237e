package proof

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"kelix/internal/testresult"
	"kelix/loop/risk"
	"kelix/markdown/lazy"
)

// A runner sorts a failure by its exception. What the change defines and what the old code did says more.

var (
	asksForName   = lazy.Regexp(`\b(?:hasattr|typeof|callable)\b`)
	unimplemented = lazy.Regexp(`(?i)NotImplemented|not (?:yet )?implemented|unimplemented|UnsupportedOperation|(?:panic|Error): todo\b`)
	unknownName   = lazy.Regexp(`name '(\w+)' is not defined|has no attribute '(\w+)'|(\w+) is not (?:defined|a function)`)
	// These assertions only say that nothing was thrown.
	unwantedException = lazy.Regexp(`Got unwanted exception|\.not\.toThrow|to not throw|Unexpected exception thrown`)
)

// outcomeOnOldCode returns Missing for all that a stub would mend. The result is a test's there.
func (e *examination) outcomeOnOldCode(s suite, result test, old results) testresult.Outcome {
	_, isOwners := s.files[result.File]
	_, hasRun := old.byName[result.Name]
	switch result.Outcome {
	case "", testresult.Skipped: // as in a new module, which the old code does not take in
		if !result.isWholeCommand() && (hasRun || !old.ranAs[result.shownName()]) && (isOwners || e.files.changesTestFile(result.File)) {
			return testresult.Missing
		}
	case testresult.Missing:
		if hasRun && e.isOldCodesOwnError(result) {
			return testresult.Crashed
		}
	case testresult.Failed, testresult.Crashed:
		if unimplemented().MatchString(result.Output) || result.Outcome == testresult.Failed && e.asksForNewName(s, result) {
			return testresult.Missing
		}
	case testresult.Passed:
	}
	return result.Outcome
}

// asksForNewName reports whether a failure may be no more than that of a check that a name or a file exists.
func (e *examination) asksForNewName(s suite, t test) bool {
	if isWritten, isInChangedFile := e.files.edits.Written[t.Title]; isInChangedFile && !isWritten && s.files == nil {
		return false // the file's new lines are those of other tests
	}
	text := e.files.newTestLines(t.File)
	for path, acceptance := range s.files {
		if t.File == "" || t.File == path {
			text += acceptance
		}
	}
	if t.isWholeCommand() {
		text += "\n" + t.command
	}
	mentioned := wordsOf(text)
	return slices.ContainsFunc(e.files.newNames(), func(name string) bool { return mentioned[name] }) ||
		slices.ContainsFunc(e.files.code, func(f file) bool { return f.isAdded && strings.Contains(text, path.Base(f.Path)) }) ||
		t.isWholeCommand() && asksForName().MatchString(t.command)
}

// isOldCodesOwnError reports whether the name that was not found is one that the old source used, and the change does not supply.
func (e *examination) isOldCodesOwnError(t test) bool {
	match := unknownName().FindStringSubmatch(t.Output)
	if match == nil {
		return false
	}
	name := strings.Join(match[1:], "")
	testText, _, _ := e.Repo.File(e.Work.Tree, t.File) // what cannot be read mentions nothing
	wasUsed := slices.ContainsFunc(e.files.code, func(f file) bool { return wordsOf(f.Before)[name] })
	return wasUsed && !wordsOf(testText)[name] && !slices.Contains(e.files.definedNames(), name)
}

// definedNames returns those whose definition the change adds or alters.
func (files changedFiles) definedNames() []string {
	const most = 200
	var code []risk.File
	for _, f := range files.code {
		code = append(code, risk.File{Path: f.Path, Before: f.Before, After: f.After})
	}
	return risk.ChangedNames(code, most)
}

// newNames returns those that the change is the first to mention.
func (files changedFiles) newNames() []string {
	var old []string
	for _, f := range files.code {
		old = append(old, f.Before)
	}
	had := wordsOf(old...)
	return where(files.definedNames(), func(name string) bool { return !had[name] })
}

func wordsOf(texts ...string) map[string]bool {
	words := map[string]bool{}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			words[word] = true
		}
	}
	return words
}

var (
	// A type with something in it, an export, or a precondition.
	declaration = lazy.Regexp(`(?m)\bclass \w+(?:\(\w| extends | implements )|^\s*@dataclass|#\[derive|\b(?:struct|enum|interface) (?:\w+ )?\{\s*\w|\x60\w+:"|` +
		`^\s*from \S+ import |^\s*__all__|^\s*export (?:\{|\*)|^\s*(?:module\.)?exports(?:\.\w+)? = (?:\{ ?)?[\w, ]+(?: ?\})?;?$|^\s*pub use |^\s*(?:debug_)?assert(?:_eq|_ne)?[! ]`)
	precondition = lazy.Regexp(`(?m)^\s*(?:debug_)?assert(?:_eq|_ne)?[! ]`)
	function     = lazy.Regexp(`(?m)\b(?:def|func|fn|function|lambda)\b|=>|\)\s*(?:throws [\w., ]+)?\{`)
	placeholder  = lazy.Regexp(`\b(?:TODO|FIXME)\b|todo!|= (?:None|null|undefined|nil)\b`)
)

// onlyDeclares tells a change that has no mutant since it does nothing but declare, from an empty stub.
func (files changedFiles) onlyDeclares() bool {
	added := addedLines(files.code)
	isStub := placeholder().MatchString(added) || unimplemented().MatchString(added) || function().MatchString(added) && !precondition().MatchString(added)
	return !isStub && declaration().MatchString(added)
}

var (
	replacesAttribute = lazy.Regexp(`(?m)^\s*(\w+)(?:\.\w+)+\s*=[^=]`)
	replacesForGood   = lazy.Regexp(`(?m)^\s*setattr\(|\)\.start\(\)|^\s*mock\.method\(|^\s*(?:jest|vi)\.(?:mock|spyOn)\(|^func (?:init|TestMain)\(`)
)

// mayPatch reports whether a test file's new lines may replace code for other tests too.
func mayPatch(f file) bool {
	added := addedLines([]file{f})
	isDynamic := !slices.Contains([]string{".go", ".rs", ".java"}, path.Ext(f.Path))
	return replacesForGood().MatchString(added) || isDynamic && slices.ContainsFunc(replacesAttribute().FindAllStringSubmatch(added, -1), func(match []string) bool {
		return match[1] != "self" && match[1] != "this" && match[1] != "cls"
	})
}
