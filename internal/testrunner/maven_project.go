package testrunner

import (
	"cmp"
	"encoding/xml"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

// mavenModule is what one pom says. Maven alone knows what it inherits from outside the project.
type mavenModule struct {
	Dir, Target, TestSources                 string
	HidesReports, ChoosesClasses, AllowsNone bool
}

type mavenProject []mavenModule

var (
	pomTestPlugin = lazy.Regexp(`(?s)maven-(?:surefire|failsafe)-plugin.*?</plugin>`)
	pomChoice     = lazy.Regexp(`cludes(?:File)?\b|suiteXmlFile`)
	pomHiding     = lazy.Regexp(`reportsDirectory|disableXmlReport>\s*true|<disable>\s*true`)
	pomFolder     = strings.NewReplacer("${project.basedir}/", "", "${basedir}/", "")
)

// mavenModules returns the modules of all profiles, to any depth.
func mavenModules(poms ...string) (project mavenProject) {
	seen := map[string]bool{}
	for queue := slices.Clone(poms); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if changeTime(file).IsZero() {
			file = filepath.Join(file, "pom.xml")
		}
		if seen[file] || changeTime(file).IsZero() {
			continue
		}
		seen[file] = true
		var pom struct {
			Modules        []string `xml:"modules>module"`
			ProfileModules []string `xml:"profiles>profile>modules>module"`
			Subprojects    []string `xml:"subprojects>subproject"`
			Target         string   `xml:"build>directory"`
			TestSources    string   `xml:"build>testSourceDirectory"`
		}
		text, dir := xmlText(file), filepath.Dir(file)
		decoder := xml.NewDecoder(strings.NewReader(text))
		decoder.Entity = xml.HTMLEntity
		_ = decoder.Decode(&pom) // Maven will say what is wrong with it
		for _, module := range slices.Concat(pom.Modules, pom.ProfileModules, pom.Subprojects) {
			queue = append(queue, filepath.Join(dir, strings.TrimSpace(module)))
		}
		plugins, target := strings.Join(pomTestPlugin().FindAllString(text, -1), ""), cmp.Or(pomFolder.Replace(strings.TrimSpace(pom.Target)), "target")
		project = append(project, mavenModule{
			Dir: dir, Target: filepath.Join(dir, target), TestSources: pomFolder.Replace(strings.TrimSpace(pom.TestSources)),
			HidesReports:   pomHiding().MatchString(plugins) || strings.Contains(target, "$") || filepath.IsAbs(target),
			ChoosesClasses: pomChoice().MatchString(plugins), AllowsNone: strings.Contains(text, "failIfNo"),
		})
	}
	return project
}

// hidesReports is true if some reports may be elsewhere, or not written at all.
func (p mavenProject) hidesReports() bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(m mavenModule) bool { return m.HidesReports })
}

func (p mavenProject) choosesClasses() bool {
	return slices.ContainsFunc(p, func(m mavenModule) bool { return m.ChoosesClasses })
}

// removeClasses is for the start and the end of a trial. Maven goes by times to tell
// what it must compile, and may run a class whose source is gone.
// The project's code chooses the folders, so one outside the worktree is left alone.
func (p mavenProject) removeClasses(s *session) {
	top, err := filepath.EvalSymlinks(strings.TrimSuffix(s.Results, ResultsFolder))
	for _, module := range p {
		if target, _ := filepath.EvalSymlinks(module.Target); err != nil || !strings.HasPrefix(target+"/", top+"/") { // one that is not there has no classes
			continue
		}
		for _, name := range []string{"classes", "test-classes", "maven-status"} {
			os.RemoveAll(filepath.Join(module.Target, name))
		}
	}
}

// built lists files in the module's build folder.
func (m mavenModule) built(glob string) (files []string) {
	names, _ := fs.Glob(os.DirFS(m.Target), glob) // the patterns are valid
	for _, name := range names {
		files = append(files, filepath.Join(m.Target, name))
	}
	return files
}

var jvmExtensions = []string{".java", ".kt", ".groovy", ".scala"}

// classFile returns the source file that is named after a class, or "". It looks in
// the usual folders of a module, and in one more.
func classFile(module, class, sources string) string {
	outer, _, _ := strings.Cut(class, "$")
	for _, folder := range []string{sources, "src/test/java", "src/test/kotlin", "src/test/groovy", "src/test/scala", "src/it/java"} {
		for _, extension := range jvmExtensions {
			if file := filepath.Join(module, folder, strings.ReplaceAll(outer, ".", "/")+extension); !changeTime(file).IsZero() {
				return file
			}
		}
	}
	return ""
}

// sourceOf also finds a class that shares the file of another.
func (m mavenModule) sourceOf(class string) string {
	if file := classFile(m.Dir, class, m.TestSources); file != "" {
		return file
	}
	outer, _, _ := strings.Cut(class, "$")
	folder, name := filepath.Split(strings.ReplaceAll(outer, ".", "/"))
	for _, sources := range []string{cmp.Or(m.TestSources, "src/test/java"), "src/test/kotlin"} {
		dir := filepath.Join(m.Dir, sources, folder)
		entries, _ := os.ReadDir(dir) // its file is then not known
		for _, entry := range entries {
			for _, match := range classDeclaration().FindAllStringSubmatch(textOf(os.DirFS(dir), entry.Name()), -1) {
				if match[1] == name {
					return filepath.Join(dir, entry.Name())
				}
			}
		}
	}
	return ""
}

var classDeclaration = lazy.Regexp(`(?m)^(?:[@\w][^{\n]*\s)?class\s+(\w+)`)
