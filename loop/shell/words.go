package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Words splits a line at spaces and removes its quotes. Variables stay as they
// are written, in the form ${NAME}.
func Words(line string) (words []string, ok bool) {
	keep := &expand.Config{Env: expand.FuncEnviron(func(name string) string {
		if name == "IFS" {
			return " \t\n"
		}
		return "${" + name + "}"
	})}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, false
		}
		fields, err := expand.Fields(keep, word)
		if err != nil {
			return nil, false
		}
		words = append(words, fields...)
	}
	return words, true
}
