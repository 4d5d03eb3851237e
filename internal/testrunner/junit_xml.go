package testrunner

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/joshdk/go-junit"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kelix/markdown/lazy"
)

// junitCase is a test case with what it has from the suites around it.
type junitCase struct {
	junit.Test
	suites     []string // the outermost first
	file       string
	properties map[string]string // of its suite
}

var (
	xmlDeclaration = lazy.Regexp(`<\?xml\s[^>]*>`)
	xmlEncoding    = lazy.Regexp(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([^"']+)`)
	xmlSuites      = lazy.Regexp(`(</?)testsuites(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*>`)
	// XML forbids these, but tools pass them on from what a test printed.
	xmlForbidden = lazy.Regexp(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]);|&#x0*(?i:[0-8bcef]|1[\da-f]|fff[ef]);`)
	// Surefire and nextest write these for the failures of a test that passed when it was tried again.
	flakyAsFailed = strings.NewReplacer("<flakyFailure", "<failure", "</flakyFailure", "</failure", "<flakyError", "<error", "</flakyError", "</error")
)

// xmlText returns a file's text as UTF-8 that a strict parser takes, or "" if it cannot be read.
func xmlText(file string) string {
	data, _ := os.ReadFile(file) // it then has no results
	return decodeXML(data)
}

func decodeXML(data []byte) string {
	label := "utf-8"
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if match := xmlEncoding().FindSubmatch(data); match != nil && !bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		label = string(match[1])
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		encoding = unicode.UTF8
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data) // it replaces what is invalid
	return xmlForbidden().ReplaceAllString(xmlDeclaration().ReplaceAllString(strings.ToValidUTF8(string(data), "\ufffd"), ""), "")
}

// parseJUnit returns the test cases that were written to their end.
func parseJUnit(text string) []junitCase {
	// The library looks for test cases in a testsuite alone, and some tools put them right into testsuites.
	text = wholeCases("<testsuite>" + xmlSuites().ReplaceAllString(text, "${1}testsuite>"))
	cases := ingestJUnit(text)
	if strings.Contains(text, "<flaky") {
		for i, try := range ingestJUnit(flakyAsFailed.Replace(text)) {
			if i < len(cases) && cases[i].Status != try.Status {
				cases = append(cases, try)
			}
		}
	}
	return cases
}

// wholeCases ends a document that may be cut off after its last whole test case. One that is begun would count as passed.
func wholeCases(text string) string {
	decoder := xml.NewDecoder(strings.NewReader(text))
	var open []string
	end, closing := int64(0), ""
	for {
		token, err := decoder.Token()
		if err != nil {
			return text[:end] + closing
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name.Local)
		case xml.EndElement:
			if open = open[:len(open)-1]; token.Name.Local == "testcase" {
				end, closing = decoder.InputOffset(), ""
				for _, name := range slices.Backward(open) {
					closing += "</" + name + ">"
				}
			}
		}
	}
}

func ingestJUnit(text string) []junitCase {
	suites, _ := junit.Ingest([]byte(text)) // what is not XML has no results
	return casesOf(suites, junitCase{})
}

func casesOf(suites []junit.Suite, outer junitCase) (cases []junitCase) {
	for _, suite := range suites {
		in := junitCase{suites: append(slices.Clip(outer.suites), suite.Name), file: cmp.Or(fileAttribute(suite.Properties), outer.file), properties: suite.Properties}
		for _, test := range suite.Tests {
			c := in
			c.Test, c.file = test, cmp.Or(fileAttribute(test.Properties), in.file)
			cases = append(cases, c)
		}
		cases = append(cases, casesOf(suite.Suites, in)...)
	}
	return cases
}

func fileAttribute(attributes map[string]string) string {
	return cmp.Or(attributes["file"], attributes["filepath"], attributes["filename"])
}

// failure returns the type of a test's failure, and a text with its type, message and place.
func (c junitCase) failure() (kind, text string) {
	failure, _ := errors.AsType[junit.Error](c.Error)
	text = strings.TrimSpace(failure.Body)
	if !strings.Contains(text, failure.Message) {
		text = failure.Message + "\n" + text
	}
	if !strings.Contains(text, failure.Type) {
		text = failure.Type + ": " + text
	}
	var short excerpt
	short.add(cmp.Or(text, c.SystemOut+c.SystemErr))
	return failure.Type, short.String()
}

// splitCase tells a test's title from its parameters, as in rows[1], rows(int)[1] and rows with data set #1.
func splitCase(name string) (title, parameters string) {
	match := caseSuffix().FindStringSubmatch(name)
	if match == nil {
		return strings.TrimSuffix(name, "()"), ""
	}
	return match[1], name[len(match[1]):]
}

var caseSuffix = lazy.Regexp(`(?s)^([^\s(\[{]+)(?:(?:[({][^\[]*[)}] ?)?\[.*\]| with data set )`)
