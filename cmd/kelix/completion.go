package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print a script that completes commands and flags",
		ArgsUsage:   "bash | zsh | fish",
		Description: describe("The packages install these. The scripts run nothing when you press Tab.", "source <(kelix completion bash)", "kelix completion fish > ~/.config/fish/completions/kelix.fish"),
		Action:      runCompletion,
	}
}

// Both scripts find the command among the words so far, and offer its flags and
// verbs. Anything else may be a path.
const (
	bashCompletion = `_kelix() {
	local i command= words
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-C | --path) ((i++)) ;;
		-*) ;;
		*) command=${COMP_WORDS[i]}; break ;;
		esac
	done
	case $command in
%s	esac
	case $3 in -C | --path) words= ;; esac
	[[ $2 == -* ]] || words=${words%%%%-*}
	COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _kelix kelix
`
	zshCompletion = `#compdef kelix
_kelix() {
	local i command= offered=
	for ((i = 2; i < CURRENT; i++)); do
		case $words[i] in
		-C | --path) ((i++)) ;;
		-*) ;;
		*) command=$words[i]; break ;;
		esac
	done
	case $command in
%s	esac
	case $words[CURRENT-1] in -C | --path) offered= ;; esac
	[[ $PREFIX == -* ]] || offered=${offered%%%%-*}
	compadd -- ${=offered} || _files
}
if [[ $funcstack[1] == _kelix ]]; then _kelix "$@"; else compdef _kelix kelix; fi
`
)

func runCompletion(c *cli.Context) error {
	switch argumentText(c.Args().Slice()) {
	case "bash":
		fmt.Printf(bashCompletion, completionCases(c.App, "words"))
	case "zsh":
		fmt.Printf(zshCompletion, completionCases(c.App, "offered"))
	case "fish":
		script, err := c.App.ToFishCompletion()
		fmt.Print(script)
		return err
	default:
		return misuse(c, "completion takes "+c.Command.ArgsUsage)
	}
	return nil
}

// completionCases returns the arms of a case statement that sets a variable to
// what may follow a command: words first, then flags.
func completionCases(app *cli.App, variable string) string {
	var cases strings.Builder
	arm := func(pattern string, words []string, flags []cli.Flag) {
		for _, flag := range flags {
			words = append(words, "--"+flag.Names()[0])
		}
		fmt.Fprintf(&cases, "\t%s) %s='%s' ;;\n", pattern, variable, strings.Join(words, " "))
	}
	var names []string
	for _, command := range app.VisibleCommands() {
		verbs := slices.DeleteFunc(strings.FieldsFunc(command.ArgsUsage, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool { return word != strings.ToLower(word) })
		arm(strings.Join(command.Names(), " | "), verbs, command.VisibleFlags())
		names = append(names, command.Name)
	}
	arm("''", names, app.VisibleFlags())
	return cases.String()
}
