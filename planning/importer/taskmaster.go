package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kelix/markdown/lazy"
)

var inTaskMaster = lazy.Regexp(`^((?:.*/)?\.taskmaster)(?:/|$)`)

func taskMaster() format {
	return format{
		name: "Task Master", lookFor: ".taskmaster/",
		mainGlobs: []string{".taskmaster", "tasks/tasks.json", "tasks.json"},
		planOf:    func(name string) string { return submatch(inTaskMaster(), name, 1) },
		accepts: func(t *fileReader, file string) bool {
			if path.Base(file) != "tasks.json" {
				return path.Base(file) == ".taskmaster"
			}
			return slices.ContainsFunc(taskMasterTags(t.json(file)), func(tag jsonValue) bool {
				return slices.ContainsFunc(tag.get("tasks").members, func(v jsonValue) bool { return !v.get("testStrategy", "subtasks").isEmpty() })
			})
		},
		read: readTaskMaster,
	}
}

// taskMasterTags returns the lists of tasks in a file. An older file has one, with no name.
func taskMasterTags(file jsonValue) []jsonValue {
	if tasks := file.get("tasks"); !tasks.isEmpty() && !tasks.isObject {
		return []jsonValue{file}
	}
	return file.members
}

func readTaskMaster(t *fileReader, file string, s *Source) {
	s.name = "tm"
	if path.Base(file) == ".taskmaster" {
		for _, prd := range t.glob(file, "docs/*") {
			s.leftOut = append(s.leftOut, t.displayPath(prd)+": only the tasks are imported, and not the requirements that they were made from")
		}
		if file = path.Join(file, "tasks/tasks.json"); !t.exists(file) {
			t.fail(file, 0, "there is no such file, so Task Master has no tasks yet", "run task-master parse-prd, or give the path of another plan")
		}
	}
	for _, tag := range taskMasterTags(t.json(file)) {
		prefix := "" // each tag numbers its tasks from 1
		if !isOneOf(tag.name, "", "master") {
			prefix = tag.name + "-"
		}
		var issues []issue
		for _, entry := range tag.get("tasks").members {
			parent := taskMasterIssue(entry, prefix, prefix, nil)
			parts := entry.get("subtasks").members
			for _, sub := range parts {
				part := taskMasterIssue(sub, prefix, parent.key+".", parts)
				part.parent, part.priority = parent.key, parent.priority
				issues = append(issues, part)
			}
			issues = append(issues, parent)
		}
		for _, i := range issues {
			i.section = "Task Master: " + cmp.Or(tag.name, "master")
		}
		s.addIssues(issues)
	}
}

// taskMasterIssue reads a task or a subtask. Among subtasks, a bare number names a sibling if there is one.
func taskMasterIssue(v jsonValue, tagPrefix, ownPrefix string, siblings []jsonValue) issue {
	item := &task{title: v.get("title").scalar, notes: v.textExcept("id", "title", "status", "priority", "dependencies", "subtasks", "parentTaskId", "parentId", "updatedAt")}
	if id := v.get("id").scalar; id != "" {
		item.key = ownPrefix + strings.TrimPrefix(id, strings.TrimPrefix(ownPrefix, tagPrefix))
		item.id = "TM-" + item.key
	}
	for _, dep := range v.get("dependencies").list() {
		prefix := tagPrefix
		if slices.ContainsFunc(siblings, func(other jsonValue) bool { return other.key() == dep.key() }) && !strings.Contains(dep.key(), ".") {
			prefix = ownPrefix
		}
		item.deps = append(item.deps, prefix+dep.key())
	}
	return issue{task: item, status: v.get("status").scalar, priority: cmp.Or(v.get("priority").scalar, "medium")}
}
