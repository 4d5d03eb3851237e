package testrunner

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
)

// These are the flags that go test knows. Any other ends the list of packages and goes to the tests.
const (
	goSwitches = " a artifacts asan benchmem buildvcs c cover failfast fullpath h help i json linkshared modcacherw msan n race short trimpath v work x "
	goOptions  = " C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg coverprofile cpu cpuprofile exec " +
		"fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list memprofile memprofilerate mod modfile mutexprofile " +
		"mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet "
)

// goArgs is the command line of go test.
type goArgs struct {
	folder   []string // -C and its value, which must come first
	words    []goWord
	packages []string
	// values holds the last value of each flag, wherever it was given.
	values map[string]string
	// isUnclear is set if a flag of a newer Go may have been taken for the end of the packages.
	isUnclear bool
}

// goWord is a flag with its value, the place of the packages, or an argument for the tests.
type goWord struct {
	flag       string
	text       []string
	isPackages bool
}

var goFlagsField = lazy.Regexp(`'[^']*'|"[^"]*"|\S+`)

// goFlags returns GOFLAGS, from the environment or from the file that go env -w writes.
func goFlags() string {
	if flags := os.Getenv("GOFLAGS"); flags != "" {
		return flags
	}
	dir, _ := os.UserConfigDir() // without one there is no such file
	text, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(dir, "go", "env")))
	_, rest, _ := strings.Cut("\n"+string(text), "\nGOFLAGS=")
	flags, _, _ := strings.Cut(rest, "\n")
	return flags
}

func parseGoArgs(args []string, goFlags string) (a goArgs, isTest bool) {
	args = a.cutFolder(args)
	if len(args) == 0 || args[0] != "test" {
		return a, false
	}
	a.values = map[string]string{}
	for _, field := range goFlagsField().FindAllString(goFlags, -1) {
		a.cutFlag([]string{strings.Trim(field, `'"`)})
	}
	args = a.cutFolder(args[1:])
	isListOver, mayBeValue := false, false
	for len(args) > 0 {
		name, length := a.cutFlag(args)
		word, isFlag := goWord{flag: name, text: args[:max(length, 1)]}, strings.HasPrefix(args[0], "-")
		switch {
		case name != "":
			isListOver = isListOver || a.packages != nil
		case slices.Contains([]string{"--", "-args", "--args"}, args[0]), !isFlag && isListOver && !mayBeValue:
			a.isUnclear = a.isUnclear || !isFlag && a.packages == nil
			a.takeTestArgs(args)
			return a, true
		case isFlag:
			isListOver = true
		case isListOver:
			a.isUnclear = a.isUnclear || a.packages == nil
		default:
			word, a.packages = goWord{isPackages: a.packages == nil}, append(a.packages, args[0])
		}
		mayBeValue = isFlag && name == "" && !strings.Contains(args[0], "=")
		a.words, args = append(a.words, word), args[max(length, 1):]
	}
	return a, true
}

func (a *goArgs) cutFolder(args []string) []string {
	if len(args) > 0 {
		if name, length := (&goArgs{values: map[string]string{}}).cutFlag(args); name == "C" {
			a.folder = slices.Concat(a.folder, args[:length])
			return args[length:]
		}
	}
	return args
}

// cutFlag notes the value of the known flag that args start with, if any, and returns how many arguments it takes.
func (a *goArgs) cutFlag(args []string) (name string, length int) {
	text, isFlag := strings.CutPrefix(args[0], "-")
	name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "-"), "test."), "=")
	isSwitch, isOption := strings.Contains(goSwitches, " "+name+" "), strings.Contains(goOptions, " "+name+" ")
	switch {
	case !isFlag || !isSwitch && !isOption:
		return "", 0
	case hasValue:
		a.values[name] = value
	case isSwitch:
		a.values[name] = "true"
	case len(args) > 1:
		a.values[name] = args[1]
		return name, 2
	default:
		a.isUnclear = true
	}
	return name, 1
}

// takeTestArgs takes what go hands to the tests unread. Their -test. flags win over its own.
func (a *goArgs) takeTestArgs(args []string) {
	a.words = append(a.words, goWord{text: args})
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if strings.HasPrefix(strings.TrimLeft(args[i], "-"), "test.") {
			a.cutFlag(args[i:])
		}
	}
}

func (a goArgs) isOn(flag string) bool {
	isOn, _ := strconv.ParseBool(a.values[flag]) // go refuses other values
	return isOn
}

// runsPlainTests is false for a call that builds, lists, measures or fuzzes.
func (a goArgs) runsPlainTests() bool {
	return !a.isUnclear && !slices.ContainsFunc([]string{"c", "i", "n", "h", "help"}, a.isOn) && a.values["v"] != "test2json" &&
		a.values["list"]+a.values["bench"]+a.values["fuzz"] == "" && a.values["count"] != "0" && !slices.Contains([]string{"^$", "$^"}, a.values["run"])
}

func (a goArgs) runsAllTests() bool {
	return !a.selects() && !slices.ContainsFunc([]string{"c", "i", "n", "h", "help"}, a.isOn) && a.values["list"] == "" && a.values["count"] != "0"
}

func (a goArgs) selects() bool { return !slices.Contains([]string{"", ".", ".*"}, a.values["run"]) }

// selectsSubtest is false where the pattern has alternatives, of which one may be a whole test.
func (a goArgs) selectsSubtest() bool {
	_, subtest, _ := strings.Cut(a.values["run"], "/")
	return strings.Trim(subtest, "^.*$") != "" && !strings.Contains(a.values["run"], "|")
}

func (a goArgs) without(flag string) goArgs {
	a.words = slices.DeleteFunc(slices.Clone(a.words), func(word goWord) bool { return word.flag == flag })
	return a
}

// with sets a flag in the command line. The values stay those that the command gave.
func (a goArgs) with(flag, value string) goArgs {
	a.words = slices.Insert(a.without(flag).words, 0, goWord{flag: flag, text: []string{"-" + flag + "=" + value}})
	return a
}

func (a goArgs) all() []string {
	args := slices.Concat(a.folder, []string{"test"})
	for _, word := range a.words {
		if args = append(args, word.text...); word.isPackages {
			args = append(args, a.packages...)
		}
	}
	return args
}

// narrowedTo asks for those of the wanted functions that the command selects.
func (a goArgs) narrowedTo(packages map[string]goPackage, wanted goFunctions) goArgs {
	const longestArgument = 100_000 // Linux allows 128 KB
	if len(packages) > 1 {
		a.packages = nil
		for _, importPath := range slices.Sorted(maps.Keys(wanted)) {
			a.packages = append(a.packages, strings.TrimPrefix(importPath, "_")) // "_" and a path names a package outside GOPATH
		}
	}
	functions := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(wanted))...))))
	var choices []string
	for _, choice := range splitGoPattern(a.values["run"], '|') {
		levels := splitGoPattern(choice, '/')
		first, err := regexp.Compile(levels[0])
		if err != nil {
			return a
		}
		if names := slices.DeleteFunc(slices.Clone(functions), func(name string) bool { return !first.MatchString(name) }); len(names) > 0 {
			levels[0] = "^(" + strings.Join(names, "|") + ")$"
			choices = append(choices, strings.Join(levels, "/"))
		}
	}
	if pattern := cmp.Or(strings.Join(choices, "|"), "^$"); len(pattern) < longestArgument {
		return a.with("run", pattern)
	}
	return a
}

// splitGoPattern splits a pattern for -run where the separator is outside all brackets.
func splitGoPattern(pattern string, separator byte) (parts []string) {
	start, groups, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			groups++
		case c == ')':
			groups--
		case c == separator && groups == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
