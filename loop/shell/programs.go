package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var builtins = strings.Fields(". : [ break cd command continue echo eval exec exit export false kill printf pwd read return set shift source test trap true type ulimit umask unset wait")

// Programs returns the names that the commands look up on PATH, as far as
// their text tells.
func Programs(commands ...string) []string {
	var found []string
	for _, command := range commands {
		file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
		if err != nil {
			continue // sh will say what is wrong with it
		}
		syntax.Walk(file, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				name := literal(call.Args[0].Parts)
				if !strings.Contains(name, "/") && !slices.Contains(builtins, name) && !slices.Contains(found, name) {
					found = append(found, name)
				}
			}
			return true
		})
	}
	return found
}
