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
		Description: describe("The packages install these. The scripts run nothing when you press Tab.", "source <(kelix completion bash)", "kelix completion fish | source"),
		Action:      runCompletion,
	}
}

// The scripts find the command among the words so far, and offer its flags and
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
	fishCompletion = `function __kelix_at
    set -l words (commandline -opc)[2..]
    while contains -- "$words[1]" -C --path
        set words $words[3..]
    end
    set words (string match -v -- '-*' $words)
    contains -- "$words[1]" $argv
end
`
)

func runCompletion(c *cli.Context) error {
	switch argumentText(c.Args().Slice()) {
	case "bash":
		_, _ = fmt.Fprintf(output, bashCompletion, completionCases(c.App, "words")) // output keeps its failure
	case "zsh":
		_, _ = fmt.Fprintf(output, zshCompletion, completionCases(c.App, "offered")) // likewise
	case "fish":
		fmt.Fprint(output, fishCompletion, fishRules(c.App))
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
		arm(strings.Join(command.Names(), " | "), subcommands(command), command.VisibleFlags())
		names = append(names, command.Name)
	}
	arm("''", names, app.VisibleFlags())
	return cases.String()
}

// subcommands returns a command's subcommands, which are the lower-case words of its usage.
func subcommands(command *cli.Command) []string {
	return slices.DeleteFunc(strings.FieldsFunc(command.ArgsUsage, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool { return word != strings.ToLower(word) })
}

// fishRules stands in for the library's script, which knows nothing of verbs.
func fishRules(app *cli.App) string {
	var rules strings.Builder
	quote := func(text string) string {
		return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "`", "").Replace(text) + "'"
	}
	rule := func(names, options string) {
		fmt.Fprintf(&rules, "complete -c kelix -n \"__kelix_at %s\" %s\n", names, options)
	}
	flagRules := func(names string, flags []cli.Flag) {
		for _, flag := range flags {
			if described, ok := flag.(cli.DocGenerationFlag); ok {
				options := "-l " + flag.Names()[0] + " -d " + quote(described.GetUsage())
				if described.TakesValue() {
					options += " -r"
				}
				rule(names, options)
			}
		}
	}
	rule("''", "-s C -r")
	flagRules("''", app.VisibleFlags())
	for _, command := range app.VisibleCommands() {
		names := strings.Join(command.Names(), " ")
		rule("''", "-f -a "+command.Name+" -d "+quote(command.Usage))
		if words := subcommands(command); len(words) > 0 {
			rule(names, "-f -a "+quote(strings.Join(words, " ")))
		}
		flagRules(names, command.VisibleFlags())
	}
	return rules.String()
}
