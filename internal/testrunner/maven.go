package testrunner

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kelix/internal/testresult"
	"kelix/loop/shell"
	"kelix/markdown/lazy"
)

const mavenName = "Maven"

// maven reads the reports of Surefire and Failsafe. Kelix stands before mvn. It cannot stand before
// a project's mvnw, so there it takes the whole command for one call, and reaches it by MAVEN_OPTS.
type maven struct{}

func init() {
	register(maven{})
	wrappers["mvn"] = wrapMaven
}

func (maven) name() string { return mavenName }

func (maven) isUsedBy(_ fs.FS, calls []shell.Call) bool {
	return anyCall(calls, "mvn") || anyCall(calls, "mvnw")
}

var mavenTestProperty = lazy.Regexp(`(?:-D|--define)[\s"'=]*(?:it\.)?test=`)

func (maven) maySelect(behind *commandSources) bool {
	if mavenTestProperty().MatchString(behind.text) {
		return true
	}
	return slices.ContainsFunc(behind.calls, func(call shell.Call) bool {
		return strings.HasPrefix(path.Base(call.Words[0]), "mvn") &&
			mavenTestProperty().MatchString(os.Getenv("MAVEN_ARGS")+" "+textOf(behind.project, call.Path(".mvn/maven.config")))
	})
}

func (maven) attach(s *session) {
	s.wrap("mvn")
	if s.mvnw = startMvnw(s); s.mvnw != nil || slices.Contains(s.wrapped, "mvn") && !s.Request.SelectionOnly {
		s.Printed = &tail{}
	}
}

func (maven) read(s *session) (report testresult.Report) {
	var runs []*mavenRun
	for _, file := range s.resultFiles("maven-*.json") {
		var run mavenRun
		if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &run) == nil {
			runs = append(runs, &run)
		}
	}
	if s.mvnw != nil {
		runs = append(runs, s.mvnw)
	}
	for _, run := range runs {
		if run.Report == nil { // it was killed, or it is mvnw
			run.finish(s)
		}
		report.Add(*run.Report)
	}
	if len(runs) > 0 && !s.Request.SelectionOnly {
		report.Add(mavenLogReport(s, runs, report.Tests))
		report.Tests = withoutRepeats(slices.Concat(report.Tests, testsOfWholeClasses(s.Request, report.Tests)))
	}
	for _, run := range runs {
		if s.Request.Trial {
			run.Modules.removeClasses(s)
		}
	}
	return report
}

func wrapMaven(c call) int {
	dir, err := os.Getwd()
	args := parseMavenArgs(dir, c.args)
	if err != nil || c.Request.SelectionOnly && !args.selects() {
		return c.runUnobserved(!args.selects() && !args.AllowsNone && slices.ContainsFunc(c.args, testingGoal().MatchString))
	}
	run := &mavenRun{Modules: mavenModules(args.pom), Args: args.mavenSelection, IsKnownCall: true}
	if c.Request.Trial {
		// A later call of the same command may need what an earlier one compiled.
		for _, module := range run.Modules {
			if marker := filepath.Join(c.Results, "maven-built", module.Dir); os.MkdirAll(filepath.Dir(marker), 0o700) != nil || os.Mkdir(marker+".started", 0o700) == nil {
				mavenProject{module}.removeClasses(c.session)
			}
		}
		c.args = slices.Concat([]string{"--fail-at-end"}, mavenTrialProperties(c.session, run), withoutInstall(c.args))
	}
	run.start()
	record, err := c.createResult("maven-*.json")
	if err != nil {
		return c.stepAside()
	}
	record.Close()
	run.save(record.Name())
	status := c.runChild(c.command(c.args...))
	run.finish(c.session)
	run.save(record.Name())
	return status
}

func (r *mavenRun) save(file string) {
	if data, err := json.Marshal(r); err == nil && os.WriteFile(file+".new", data, 0o600) == nil {
		_ = os.Rename(file+".new", file) // without it the command stands for one test
	}
}

// startMvnw returns nil unless the project has an mvnw that the command may call.
func startMvnw(s *session) *mavenRun {
	folders, script := mvnwFolders(s.Root), s.Args[len(s.Args)-1]
	if len(folders) == 0 && !strings.Contains(script, "mvnw") {
		return nil
	}
	var poms []string
	var calls []mavenArgs
	for _, call := range s.sources().calls {
		// It is the program, or the script that a shell is given.
		if i := slices.IndexFunc(call.Words, func(word string) bool { return path.Base(word) == "mvnw" }); i == 0 || i == 1 && strings.HasSuffix(call.Words[0], "sh") {
			args := parseMavenArgs(filepath.Join(s.Root, call.Dir), call.Words[i+1:])
			calls, poms = append(calls, args), append(poms, args.pom)
		}
	}
	for _, dir := range folders {
		poms = append(poms, filepath.Join(dir, "pom.xml"))
	}
	run := &mavenRun{Modules: mavenModules(poms...)}
	if len(run.Modules) == 0 {
		return nil
	}
	// A script or a Makefile may have calls that this command does not reach.
	if len(calls) > 0 && !slices.ContainsFunc(calls, func(args mavenArgs) bool { return !args.selects() }) {
		run.Args = calls[0].mavenSelection
	}
	if s.Request.Trial {
		run.Modules.removeClasses(s)
		properties := strings.Join(mavenTrialProperties(s, run), " ")
		s.extend("MAVEN_OPTS", " ", func() string { return properties })
		s.extend("MAVEN_ARGS", " ", func() string { return "--fail-at-end" })
	}
	run.start()
	return run
}

// mvnwFolders looks in the command's folder and right below it.
func mvnwFolders(root string) (folders []string) {
	entries, _ := os.ReadDir(root) // the command will say what is wrong with it
	for _, entry := range entries {
		if dir := filepath.Join(root, entry.Name()); entry.Name() == "mvnw" {
			folders = append(folders, root)
		} else if entry.IsDir() && !changeTime(filepath.Join(dir, "mvnw")).IsZero() {
			folders = append(folders, dir)
		}
	}
	return folders
}
