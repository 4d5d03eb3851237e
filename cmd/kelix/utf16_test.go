package main

import (
	"os"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

// inUTF16 is "utf16 le|be FILE [PATTERN]". It saves the file as UTF-16, or with a pattern
// requires that it is saved so and matches.
func inUTF16(ts *testscript.TestScript, _ bool, args []string) {
	encoding, text := unicode.UTF16(args[0] == "le", unicode.ExpectBOM), ts.ReadFile(args[1])
	if len(args) == 2 {
		saved, err := encoding.NewEncoder().Bytes([]byte(text))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), saved, 0o666))
		return
	}
	decoded, err := encoding.NewDecoder().String(text)
	ts.Check(err)
	if again, _ := encoding.NewEncoder().String(decoded); again != text || !regexp.MustCompile(args[2]).MatchString(decoded) {
		ts.Fatalf("%s starts with %q and holds %q", args[1], text[:2], decoded)
	}
}
