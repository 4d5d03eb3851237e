package review

import (
	"slices"
	"strings"

	"kelix/loop/guard"
	"kelix/loop/internal/dependency"
	"kelix/loop/ledger"
	"kelix/planning"
)

// buildFiles decide how a project is built or shipped, whether or not a check goes through them.
var buildFiles = []string{
	"**/{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Taskfile.yml,Taskfile.yaml,Rakefile,CMakeLists.txt,meson.build,configure.ac}",
	"**/{BUILD.bazel,MODULE.bazel,build.rs,setup.py,Dockerfile,Dockerfile.*,Containerfile,Jenkinsfile}",
	"{.github,.gitea,.forgejo}/workflows/**", ".circleci/**", ".gitlab-ci.yml",
}

// OtherConcerns lists what a person should know of a change, though it calls for no review.
// It leaves out the files that AssessRisk has named among the risks.
func OtherConcerns(repo Files, work ledger.Changes, changes []guard.Change, risks []planning.Concern) (concerns []planning.Concern) {
	var build []string
	for _, change := range changes {
		isNamed := func(c planning.Concern) bool {
			return c.Kind == planning.BuildFile && strings.Contains(c.Text, " "+change.Path)
		}
		if guard.Matches(buildFiles, change.Path) && !slices.ContainsFunc(risks, isNamed) {
			build = append(build, change.Path)
		}
		if !dependency.IsManifest(change.Path) {
			continue
		}
		if added := dependency.Added(change.Path, textOf(repo, work.Base, change.Path), textOf(repo, work.Tree, change.Path)); len(added) > 0 {
			concerns = append(concerns, planning.Concern{Kind: planning.NewDependency, Text: "it adds new dependencies to " + change.Path + ": " + planning.List(added)})
		}
	}
	if len(build) > 0 {
		concerns = append(concerns, planning.Concern{Kind: planning.BuildFile, Text: "it changes build files: " + planning.List(build)})
	}
	return concerns
}
