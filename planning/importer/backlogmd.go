package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"kelix/markdown/lazy"
)

var (
	inBacklogMD   = lazy.Regexp(`^(.*?)/(?:config\.yml|(?:tasks|completed)(?:/[^/]*)?)$`)
	sectionMarker = lazy.Regexp(`(?m)^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?`)
	idNumber      = lazy.Regexp(`\d+(?:\.\d+)*$`)
	// Backlog.md accepts "assignee: @ann", which YAML does not.
	barePerson = lazy.Regexp(`(?m)^(?:(?:assignees?|reporter):.*@.*|[ \t]*- @.*)$`)
)

func backlogMD() format {
	return format{
		name: "Backlog.md", lookFor: "backlog/tasks/", mainGlobs: []string{"backlog", ".backlog", "."},
		planOf: func(name string) string { return submatch(inBacklogMD(), name, 1) },
		accepts: func(t *fileReader, dir string) bool {
			if t.exists(path.Join(dir, "config.yml")) && strings.Contains(t.text(path.Join(dir, "config.yml")), "default_status:") {
				return true
			}
			return slices.ContainsFunc(t.glob(dir, "tasks/*-[0-9]* - *.md", "tasks/task-[0-9]*.md"), func(file string) bool {
				header, _ := cutYAMLHeader(t.text(file))
				return strings.Contains(header, "\nid:") && strings.Contains(header, "\nstatus:")
			})
		},
		read: readBacklogMD,
	}
}

func readBacklogMD(t *fileReader, dir string, s *Source) {
	s.name = "backlog"
	config := path.Join(dir, "config.yml")
	statuses := t.yaml(config, barePerson().ReplaceAllString(t.text(config), "")).get("statuses").members
	lastIsDone := len(statuses) > 1 && !slices.ContainsFunc(statuses, func(v jsonValue) bool { return isFinished(v.scalar) })
	var issues []issue
	var others []string
	keys, ordinals := map[string]string{}, map[*task]float64{}
	for _, file := range t.glob(dir, "tasks/*.md") {
		header, body := cutYAMLHeader(t.text(file))
		v := t.yaml(file, barePerson().ReplaceAllString(header, ""))
		if v.get("id", "title").isEmpty() {
			if !isAboutProject(file) {
				others = append(others, path.Base(file))
			}
			continue
		}
		item := &task{key: v.get("id").scalar, title: v.get("title").scalar}
		item.notes = paragraphs(strings.TrimSpace(sectionMarker().ReplaceAllString(body, "")),
			v.textExcept("id", "title", "status", "priority", "ordinal", "dependencies", "parentTaskId", "assignee", "reporter", "createdDate", "updatedDate"))
		for _, dep := range v.get("dependencies").list() {
			item.deps = append(item.deps, dep.scalar)
		}
		status := v.get("status").scalar
		item.done = lastIsDone && isOneOf(status, statuses[len(statuses)-1].scalar) && !cancelledStatus().MatchString(status)
		keys[backlogNumber(item.key)] = item.key
		ordinals[item], _ = strconv.ParseFloat(cmp.Or(v.get("ordinal").scalar, "Inf"), 64) // one that is no number comes first
		issues = append(issues, issue{item, status, cmp.Or(v.get("priority").scalar, "medium"), v.get("parentTaskId", "parent").scalar})
	}
	completed := map[string]bool{}
	for _, file := range t.glob(dir, "completed/*.md") {
		id, _, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".md"), " ")
		completed[backlogNumber(id)] = true
	}
	for n, i := range issues {
		i.deps = slices.DeleteFunc(i.deps, func(key string) bool { return keys[backlogNumber(key)] == "" && completed[backlogNumber(key)] })
		for at, key := range i.deps {
			i.deps[at] = cmp.Or(keys[backlogNumber(key)], key)
		}
		issues[n].parent = keys[backlogNumber(i.parent)]
	}
	slices.SortStableFunc(issues, func(a, b issue) int {
		return cmp.Or(cmp.Compare(ordinals[a.task], ordinals[b.task]), slices.CompareFunc(strings.Split(backlogNumber(a.key), "."), strings.Split(backlogNumber(b.key), "."),
			func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) }))
	})
	s.addIssues(issues)
	s.warnings.addAbout(others, "left out, as files with no id or title in their front matter")
	for _, folder := range []string{"completed", "drafts", "archive/tasks"} {
		if n := len(slices.DeleteFunc(t.glob(dir, folder+"/*.md"), isAboutProject)); n > 0 {
			s.leftOut = append(s.leftOut, fmt.Sprintf("%s: only what is in tasks/ is imported, and this folder has %d more", t.displayPath(path.Join(dir, folder)), n))
		}
	}
}

// backlogNumber is what names a task, since references keep the old prefix when a project changes it.
func backlogNumber(id string) string { return looseKey(cmp.Or(idNumber().FindString(id), id)) }
