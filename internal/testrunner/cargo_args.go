package testrunner

import (
	"slices"
	"strings"
)

// These options of cargo, and of the programs that it builds, take a value.
const (
	cargoOptions = " -C -F -Z -j -m -p --bench --bin --color --config --example --exclude --explain --features --jobs --lockfile-path " +
		"--manifest-path --message-format --package --profile --target --target-dir --test "
	libtestOptions = " -Z --color --format --logfile --shuffle-seed --skip --test-threads "
)

// cargoArgs is the command line of cargo.
type cargoArgs struct {
	command   string
	words     []cargoWord // before "--"
	testWords []cargoWord // after it
	hasDashes bool
}

// cargoWord is a flag with its value, or a value alone.
type cargoWord struct {
	flag, value string
	text        []string
	isFilter    bool
}

func parseCargoArgs(args []string) (a cargoArgs) {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args, a.testWords, a.hasDashes = args[:dashes], cargoWords(args[dashes+1:], libtestOptions), true
	}
	a.words = cargoWords(args, cargoOptions)
	for i, word := range a.words {
		if a.command == "" && word.flag == "" {
			if a.words[i].isFilter = false; !strings.HasPrefix(word.value, "+") {
				a.command = word.value
			}
		}
	}
	return a
}

func cargoWords(args []string, options string) (words []cargoWord) {
	isOption := func(flag string) bool { return strings.Contains(options, " "+flag+" ") }
	for len(args) > 0 {
		word := cargoWord{text: args[:1]}
		switch arg := args[0]; {
		case !strings.HasPrefix(arg, "-"):
			word.value, word.isFilter = arg, arg != ""
		case isOption(arg) && len(args) > 1:
			word = cargoWord{flag: arg, value: args[1], text: args[:2]}
		case len(arg) > 2 && isOption(arg[:2]):
			word.flag, word.value = arg[:2], arg[2:]
		case len(arg) > 2 && arg[1] != '-' && isOption("-"+arg[len(arg)-1:]) && len(args) > 1: // as in -rp shop
			word = cargoWord{flag: "-" + arg[len(arg)-1:], value: args[1], text: args[:2]}
		default:
			word.flag, word.value, _ = strings.Cut(arg, "=")
		}
		words, args = append(words, word), args[len(word.text):]
	}
	return words
}

func cargoText(words []cargoWord) (args []string) {
	for _, word := range words {
		args = append(args, word.text...)
	}
	return args
}

func (a cargoArgs) all() []string {
	if !a.hasDashes && len(a.testWords) == 0 {
		return cargoText(a.words)
	}
	return slices.Concat(cargoText(a.words), []string{"--"}, cargoText(a.testWords))
}

func (a cargoArgs) has(flags ...string) bool {
	return slices.ContainsFunc(slices.Concat(a.words, a.testWords), func(word cargoWord) bool { return slices.Contains(flags, word.flag) })
}

func (a cargoArgs) with(args ...string) cargoArgs {
	a.words = slices.Concat(a.words, cargoWords(args, cargoOptions))
	return a
}

func withoutCargoFlags(words []cargoWord, flags ...string) []cargoWord {
	return slices.DeleteFunc(slices.Clone(words), func(word cargoWord) bool { return slices.Contains(flags, word.flag) })
}

func (a cargoArgs) format() (format string) {
	for _, word := range a.testWords {
		if word.flag == "--format" {
			format = word.value
		}
	}
	return format
}

// runsPlainTests is false for a call that builds, lists, or reports in a form of its own.
func (a cargoArgs) runsPlainTests() bool {
	return a.command != "nextest" && !a.has("--no-run", "--list", "-h", "--help", "--unit-graph") && slices.Contains([]string{"", "pretty", "terse"}, a.format())
}

func (a cargoArgs) selects() bool {
	return slices.ContainsFunc(slices.Concat(a.words, a.testWords), func(word cargoWord) bool { return word.isFilter })
}

// forMetadata asks the same toolchain about the same workspace.
func (a cargoArgs) forMetadata() []string {
	var before, after []string
	for i, word := range a.words {
		switch {
		case i == 0 && strings.HasPrefix(word.text[0], "+"), slices.Contains([]string{"-C", "-Z", "--config"}, word.flag):
			before = append(before, word.text...)
		case word.flag == "--manifest-path" || word.flag == "-m":
			after = word.text
		}
	}
	return slices.Concat(before, []string{"metadata", "--no-deps", "--offline", "--format-version", "1"}, after)
}

// withNames has cargo name each program and each test. The printer takes out again what the command did not ask for.
func (a cargoArgs) withNames() (cargoArgs, *cargoPrinter) {
	words := withoutCargoFlags(a.words, "-q", "--quiet")
	printer := &cargoPrinter{hidesMessages: true, hidesProgress: len(words) < len(a.words), isTerse: a.format() == "terse" || a.format() == "" && a.has("-q", "--quiet")}
	a.words, a.testWords = words, withoutCargoFlags(a.testWords, "-q", "--quiet", "--format")
	return a.with("--message-format=json-render-diagnostics"), printer
}

func (a cargoArgs) forTrial() cargoArgs {
	a.words, a.testWords = withoutCargoFlags(a.words, "--no-fail-fast"), withoutCargoFlags(a.testWords, "--nocapture", "--no-capture", "--fail-fast")
	return a.with("--no-fail-fast")
}

// narrowedTo adds filters and targets only where the command has none, since cargo would run both its and these.
func (a cargoArgs) narrowedTo(needs cargoNeeds) cargoArgs {
	const mostFilters = 2000 // the system limits a command's length
	if !a.selects() && !a.has("--exact") && !slices.Contains(needs.filters, "") && len(needs.filters) <= mostFilters {
		a.testWords = slices.Concat(cargoWords(slices.Compact(slices.Sorted(slices.Values(needs.filters))), ""), a.testWords)
	}
	if a.has("--lib", "--bin", "--bins", "--example", "--examples", "--test", "--tests", "--bench", "--benches", "--all-targets", "--doc") {
		return a
	}
	var flags []string
	canName := !a.has("-p", "--package", "--exclude") // cargo refuses a target that its packages lack
	for _, target := range needs.targets {
		flags = append(flags, target.flag())
		canName = canName && target.flag() != "" && (target.isDefault || a.has("--workspace", "--all"))
	}
	switch {
	case needs.hasDocs && len(flags) == 0 && canName:
		return a.with("--doc")
	case needs.hasDocs || needs.isUnclear: // --doc allows no other target
		return a
	case canName:
		return a.with(slices.Compact(slices.Sorted(slices.Values(flags)))...)
	}
	return a.with("--tests")
}
