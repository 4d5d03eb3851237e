package testrunner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

// mavenArgs is what kelix needs to know of a call's arguments.
type mavenArgs struct {
	mavenSelection
	pom string
}

// mavenSelection says which tests a call asks for by name.
type mavenSelection struct {
	Unit, Integration string // the values of -Dtest and -Dit.test
	// AllowsNone is set if it tells Maven to succeed without a test.
	AllowsNone bool
}

func (s mavenSelection) selects() bool { return namesTests(s.Unit) || namesTests(s.Integration) }

// namesTests is false for a list that only leaves tests out.
func namesTests(patterns string) bool {
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
		pattern = strings.TrimSpace(pattern)
		return pattern != "" && pattern[0] != '!'
	})
}

// A script may give the same options to a call that only compiles.
var (
	earlierPhase = lazy.Regexp(`^(?:clean|validate|compile|test-compile|dependency:\S+)$`)
	testingGoal  = lazy.Regexp(`^(?:[^-]\S*:)?(?:test|package|integration-test|verify|install|deploy)(?:@\S+)?$`)
)

func parseMavenArgs(dir string, args []string) mavenArgs {
	parsed := mavenArgs{pom: dir}
	config := textOf(os.DirFS(dir), ".mvn/maven.config")
	words := slices.Concat(strings.Fields(config), strings.Fields(os.Getenv("MAVEN_ARGS")), args)
	for i := range words {
		if file, ok := mavenOption(words[i:], "-f", "--file"); ok && !slices.Contains([]string{"-fae", "-ff", "-fn", "-fos"}, words[i]) {
			if parsed.pom = file; !filepath.IsAbs(file) {
				parsed.pom = filepath.Join(dir, file)
			}
		}
		property, _ := mavenOption(words[i:], "-D", "--define")
		switch name, value, _ := strings.Cut(property, "="); {
		case name == "test":
			parsed.Unit = value
		case name == "it.test":
			parsed.Integration = value
		case strings.Contains(name, "failIfNo"), slices.Contains([]string{"skipTests", "skipITs", "maven.test.skip"}, name):
			parsed.AllowsNone = true
		}
	}
	if !slices.ContainsFunc(words, testingGoal().MatchString) && slices.ContainsFunc(words, earlierPhase().MatchString) {
		parsed.mavenSelection = mavenSelection{}
	}
	if info, err := os.Stat(parsed.pom); err == nil && info.IsDir() {
		parsed.pom = filepath.Join(parsed.pom, "pom.xml")
	}
	return parsed
}

// mavenOption returns the value of the option that the words start with.
func mavenOption(words []string, short, long string) (value string, ok bool) {
	if (words[0] == short || words[0] == long) && len(words) > 1 {
		return words[1], true
	}
	for _, prefix := range []string{long + "=", short + "=", short} {
		if value, ok := strings.CutPrefix(words[0], prefix); ok {
			return value, true
		}
	}
	return "", false
}

// withoutInstall ends the build before the phases that copy it out of the worktree, which a pom can force on.
func withoutInstall(args []string) []string {
	takesValue := []string{"-pl", "--projects", "-P", "--activate-profiles", "-f", "--file", "-rf", "--resume-from", "-D", "--define"}
	args = slices.Clone(args)
	for i, arg := range args {
		if (arg == "install" || arg == "deploy") && (i == 0 || !slices.Contains(takesValue, args[i-1])) {
			args[i] = "verify"
		}
	}
	return args
}

// mavenTrialProperties has no spaces, since MAVEN_OPTS cannot quote them.
func mavenTrialProperties(s *session, run *mavenRun) []string {
	properties := []string{"-Dmaven.install.skip=true", "-Dmaven.deploy.skip=true", "-Dmaven.build.cache.enabled=false", "-Djacoco.haltOnFailure=false"}
	if run.Modules.hidesReports() { // the exit status is then all that tells of a failure
		return properties
	}
	properties = append(properties, "-Dmaven.test.failure.ignore=true", "-Dsurefire.skipAfterFailureCount=0", "-Dfailsafe.skipAfterFailureCount=0")
	wanted, ok := wantedClasses(s, run.Modules)
	if !ok {
		return properties
	}
	properties = append(properties, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false", "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false")
	for _, plugin := range [][3]string{{surefire, "test", run.Args.Unit}, {failsafe, "it.test", run.Args.Integration}} {
		if patterns := append([]string{"KelixWantsNoOther"}, wanted[plugin[0]]...); plugin[2] == "" {
			slices.Sort(patterns)
			properties = append(properties, "-D"+plugin[1]+"="+strings.Join(slices.Compact(patterns), ","))
		}
	}
	return properties
}

var (
	// These are the classes that the two plugins run unless the pom says otherwise.
	unitClass        = lazy.Regexp(`^Test\w*$|^\w*(?:Tests?|TestCase)$`)
	integrationClass = lazy.Regexp(`^IT\w*$|^\w*IT(?:Case)?$`)
)

// wantedClasses returns each plugin's patterns, or false if all tests have to run. They name
// whole classes, since a pattern for a method misses nested and parameterised tests in some
// versions of Surefire. The * at the end takes in nested classes.
func wantedClasses(s *session, project mavenProject) (wanted map[string][]string, ok bool) {
	wanted = map[string][]string{}
	for _, test := range s.Request.Only {
		plugin, class, hasClass := strings.Cut(test.Selector, " ")
		switch {
		case test.Runner == mavenName && hasClass:
			wanted[plugin] = append(wanted[plugin], strings.ReplaceAll(class, ".", "/")+"*")
		case test.Runner == mavenName, test.Runner == junitName, test.Runner == "":
			return nil, false
		}
	}
	for _, file := range s.Request.OnlyFiles {
		class := strings.TrimSuffix(filepath.Base(file), ".java")
		switch {
		case !slices.Contains(append([]string{".feature"}, jvmExtensions...), filepath.Ext(file)):
		case project.choosesClasses(): // -Dtest would override that
			return nil, false
		case unitClass().MatchString(class):
			wanted[surefire] = append(wanted[surefire], class+"*")
		case integrationClass().MatchString(class):
			wanted[failsafe] = append(wanted[failsafe], class+"*")
		default:
			return nil, false
		}
	}
	return wanted, len(s.Request.Only)+len(s.Request.OnlyFiles) > 0
}
