package importer

import (
	"cmp"
	"path"
	"strings"

	"kelix/markdown/lazy"
)

var inBeads = lazy.Regexp(`^((?:.*/)?\.beads)(?:/|$)`)

func beads() format {
	return format{
		name: "beads", lookFor: ".beads/", mainGlobs: []string{".beads"},
		planOf: func(name string) string { return submatch(inBeads(), name, 1) },
		accepts: func(t *fileReader, file string) bool {
			return path.Base(file) == ".beads" || path.Ext(file) == ".jsonl" && strings.Contains(t.text(file), `"issue_type"`)
		},
		read: readBeads,
	}
}

func readBeads(t *fileReader, file string, s *Source) {
	if path.Base(file) == ".beads" {
		exports := t.glob(file, "issues.jsonl", "beads.jsonl")
		if len(exports) == 0 {
			t.fail(file, 0, "there is no issues.jsonl, and kelix does not read the database", "run bd export -o .beads/issues.jsonl")
			return
		}
		file = exports[0]
	}
	s.name = "beads"
	var issues []issue
	var notWork []string
	for i, line := range strings.Split(t.text(file), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		v := t.parseJSON(file, i+1, line)
		switch id := v.get("id").scalar; {
		case id == "" && v.get("title").isEmpty(): // a header, or something that an agent remembered
		case isOneOf(v.get("status").scalar, "tombstone", "pinned") || v.get("ephemeral", "isTemplate").scalar == "true" || v.get("issueType").scalar == "message":
			notWork = append(notWork, id)
		default:
			issues = append(issues, beadsIssue(v))
		}
	}
	s.addIssues(issues)
	s.warnings.addAbout(notWork, "left out, as deleted, pinned or ephemeral issues, templates and messages")
}

func beadsIssue(v jsonValue) issue {
	item := &task{key: v.get("id").scalar, title: v.get("title").scalar, notes: v.get("description").scalar}
	for _, name := range []string{"design", "acceptanceCriteria", "notes", "externalRef", "closeReason"} {
		item.notes = paragraphs(item.notes, v.get(name).String())
	}
	for _, comment := range v.get("comments").members {
		item.notes = paragraphs(item.notes, "comment: "+comment.get("text").scalar)
	}
	found := issue{task: item, status: v.get("status").scalar, priority: cmp.Or(v.get("priority").scalar, "0")} // an export may omit a zero
	for _, link := range v.get("dependencies").members {
		switch other, kind := cmp.Or(link.get("dependsOnId").scalar, link.key()), link.get("type", "dependencyType").scalar; kind {
		case "parent-child":
			found.parent = other
		case "", "blocks", "waits-for":
			item.deps = append(item.deps, other)
		default:
			item.notes = paragraphs(item.notes, kind+": "+other)
		}
	}
	return found
}
