package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
)

// workflow is what the tests read of a file in examples/ci, for any of the services.
type workflow struct {
	On          yaml.Node
	Permissions map[string]string
	Jobs        map[string]struct {
		Steps []struct {
			Run  string
			With map[string]string
		}
	}
	Kelix struct { // GitLab's job
		Variables    map[string]string
		BeforeScript []string `yaml:"before_script"`
		Script       []string
	}
	text string
}

func readWorkflow(tb testing.TB, service string) (w workflow) {
	data, err := os.ReadFile("../../examples/ci/" + service + ".yml")
	must(tb, err)
	must(tb, yaml.Unmarshal(data, &w))
	w.text = string(data)
	return w
}

// commands returns the step that installs kelix, and the one that runs it.
func (w workflow) commands() (install, judge string) {
	if steps := w.Jobs["kelix"].Steps; len(steps) > 0 {
		return steps[len(steps)-2].Run, steps[len(steps)-1].Run
	}
	return strings.Join(w.Kelix.BeforeScript, "\n"), strings.Join(w.Kelix.Script, "\n")
}

// requestBase is a name that git allows, and that a shell must not expand.
const requestBase = "release/$(touch${IFS}expanded)"

// ciCheckouts make the clone that each service's runner gives to a job, of the request in $UPSTREAM, with no identity.
// GitHub's has a merge commit, unless there is a conflict. GitLab's has no branch of the base, and may be a fork's.
var ciCheckouts = map[string]string{
	"github": `git fetch -q $DEPTH origin '+refs/heads/*:refs/remotes/origin/*' refs/pull/1/head:refs/remotes/pull/1/head
		git checkout -q --detach "origin/$GITHUB_BASE_REF"
		git -c user.name=Forge -c user.email=forge@example.com merge -q --no-ff -m Merge pull/1/head || git reset -q --hard pull/1/head`,
	"gitea": `git fetch -q $DEPTH origin '+refs/heads/*:refs/remotes/origin/*' refs/pull/1/head:refs/remotes/pull/1/head
		git checkout -q --detach pull/1/head`,
	"gitlab": `git fetch -q $DEPTH origin refs/pull/1/head; git checkout -q --detach FETCH_HEAD
		[ "$CI_PROJECT_ID" = 1 ] || { git clone -q --bare . ../fork; git -C ../fork branch "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"; git remote set-url origin "$PWD/../fork"; }`,
}

// TestWorkflows runs each file's commands on each request of testdata/requests.txtar.
func TestWorkflows(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/requests.txtar")
	must(t, err)
	project := newScratch(t)
	installShellEditors(t, project.out)
	project.write("check.sh", shellCheck)
	project.write(".kelix/kelix.toml", defaultConfig+"[proof]\nlevel = 'require'\nresults = ['results.xml']\n")
	project.start("")
	project.run(0, "sh", "-ec", startShellProject+"\n"+string(archive.Comment))
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			installShellEditors(t, s.out)
			s.runBeside("cp -R \"$1\" upstream.git; cp \"$1/../recorder\" .", project.dir)
			s.dir = s.out + "/upstream.git"
			s.run(0, "sh", "-ec", `commit() { git add -A; git commit -q --allow-empty -m change -m "${1:-}"; }
				land() { echo "$2" > "$OUT/agent"; kelix add "$1"; commit; kelix loop || [ $? = 3 ]; }
				git switch -qc request
				`+string(file.Data)+`
				git switch -q --detach; git update-ref refs/pull/1/head request; git branch -qD request; git branch -m main "$1"`, "sh", requestBase)
			expected, _, _ := strings.Cut(strings.TrimPrefix(string(file.Data), "# "), "\n")
			want := strings.Split(expected, " | ")
			code, err := strconv.Atoi(want[0])
			must(t, err)
			for service := range ciCheckouts {
				t.Run(service, func(t *testing.T) {
					scratch{t, s.dir, s.out, s.env}.expectJob(service, file.Name, code, want[1:])
				})
			}
		})
	}
}

// runBeside runs a script beside the repository.
func (s scratch) runBeside(script string, args ...string) {
	s.dir = s.out
	s.run(0, append([]string{"sh", "-ec", script, "sh"}, args...)...)
}

func (s scratch) expectJob(service, name string, code int, texts []string) {
	upstream, summary := s.dir, filepath.Join(s.out, service+".summary")
	s.dir = filepath.Join(s.out, service, "checkout")
	must(s.tb, os.MkdirAll(s.dir, 0o777))
	variables := []string{"CI=true", "GITHUB_BASE_REF=" + requestBase, "GITHUB_STEP_SUMMARY=" + summary}
	if service == "gitlab" {
		pipelineProject := map[bool]string{false: "1", true: "2"}[strings.HasPrefix(name, "fork")]
		variables = []string{"CI=true", "CI_PROJECT_ID=" + pipelineProject, "CI_MERGE_REQUEST_PROJECT_ID=1",
			"CI_MERGE_REQUEST_PROJECT_URL=" + strings.TrimSuffix(upstream, ".git"), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=" + requestBase}
	}
	if name == "shallow" {
		variables = append(variables, "DEPTH=--depth=1")
	}
	s.env = slices.Concat(s.env, variables)
	s.run(0, "sh", "-ec", `git init -q; git remote add origin "file://$1"; `+ciCheckouts[service], "sh", upstream)
	_, judge := readWorkflow(s.tb, service).commands()
	log := s.run(code, "sh", "-ec", judge)
	requireText(s.tb, log, texts...)
	s.requireClean()
	if service == "gitlab" {
		return
	}
	first, _, _ := strings.Cut(log, "\n")
	if token, ok := strings.CutPrefix(first, "::stop-commands::"); !ok || !strings.HasSuffix(log, "\n::"+token+"::\n") {
		s.tb.Errorf("the runner would take commands from the log:\n%s", log)
	}
	if service == "github" && code != 2 {
		shown := s.read("../../github.summary")
		if requireText(s.tb, shown, texts...); !regexp.MustCompile(`^(    [^\r\n]*\n)+$`).MatchString(shown) {
			s.tb.Errorf("the summary is not all one block of code:\n%s", shown)
		}
	}
}

func TestWorkflowsGiveARequestNothing(t *testing.T) {
	t.Parallel()
	for _, service := range []string{"github", "gitea"} {
		w := readWorkflow(t, service)
		on, err := yaml.Marshal(w.On)
		must(t, err)
		install, judge := w.commands()
		checkout := w.Jobs["kelix"].Steps[0].With
		for fault, isThere := range map[string]bool{
			"an expression in a script": strings.Contains(install+judge, "${{"),
			"a secret":                  strings.Contains(w.text, "secrets."),
			"a privileged trigger":      strings.Contains(string(on), "pull_request_target"),
			"more than reading":         len(w.Permissions) != 1 || w.Permissions["contents"] != "read",
			"a token in the clone":      checkout["persist-credentials"] != "false",
			"a shallow clone":           checkout["fetch-depth"] != "0",
		} {
			if isThere {
				t.Errorf("%s.yml has %s", service, fault)
			}
		}
	}
	if depth := readWorkflow(t, "gitlab").Kelix.Variables["GIT_DEPTH"]; depth != "0" {
		t.Errorf("gitlab.yml has the depth %q", depth)
	}
}
