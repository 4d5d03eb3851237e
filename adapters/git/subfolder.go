package git

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"kelix/loop/branch"
	"kelix/loop/fault"
	"kelix/planning"
)

// A project in a subfolder is told apart here, and nowhere above this package:
// the loop sees paths from the project's root, and only its own receipts and refs.

// projects holds their local files and their refs.
const projects = "projects"

// fromTop returns the path that git knows a file of the project by.
func (l Location) fromTop(file string) string { return path.Join(l.Prefix, file) }

// FromRoot is the reverse. A file outside the project starts with "..".
func (l Location) FromRoot(file string) string {
	if l.Prefix == "" || file == "" {
		return file
	}
	relative, _ := filepath.Rel(l.Prefix, file) // both are relative
	return relative
}

// InPlan reports whether a path from the top is in the plan's folder.
func (l Location) InPlan(file string) bool {
	return strings.HasPrefix(file+"/", l.fromTop(planning.Folder)+"/")
}

// planFolders lists, from the top, the plans of this project, the root's, and
// those of the others that have local files.
func (l Location) planFolders() []string {
	folders := []string{planning.Folder, l.fromTop(planning.Folder)}
	others, _ := os.ReadDir(filepath.Join(l.SharedDir(), projects)) // most clones have none
	for _, other := range others {
		if dir, err := url.PathUnescape(other.Name()); err == nil {
			folders = append(folders, path.Join(dir, planning.Folder))
		}
	}
	return folders
}

// receiptSuffix ends the project's receipts. No other project can read a line that has it.
func (l Location) receiptSuffix() string {
	return " @" + strings.ReplaceAll(branch.Escape(path.Clean(l.Prefix)), branch.Escape("/"), "/")
}

// withReceiptSuffix returns a message with its receipts made this project's. A task's
// subject names the folder too: after a rebase, a revert is known by that alone.
func (l Location) withReceiptSuffix(message string) string {
	if l.Prefix != "" && strings.Contains(message, "\nKelix-Task: ") && !strings.HasPrefix(message, planning.PlanCommitPrefix) {
		subject, rest, _ := strings.Cut(message, "\n")
		folder := " (" + path.Clean(l.Prefix) + ")"
		message = strings.TrimSuffix(subject, folder) + folder + "\n" + rest
	}
	return l.withReceipts(message, func(line string) string { return line + l.receiptSuffix() })
}

// withoutReceiptSuffix returns a message with this project's receipts alone.
func (l Location) withoutReceiptSuffix(message string) string {
	return l.withReceipts(message, func(line string) string {
		if own, isOwn := strings.CutSuffix(strings.TrimRight(line, " \t\r"), l.receiptSuffix()); isOwn {
			return own
		}
		return ""
	})
}

func (l Location) withReceipts(message string, edit func(line string) string) string {
	if l.Prefix == "" || !strings.Contains(message, "Kelix-") {
		return message
	}
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		if planning.IsTrailer(line) {
			lines[i] = edit(line)
		}
	}
	return strings.Join(lines, "\n")
}

// ownRef keeps two projects' refs apart. Those of attempts have a hash in their names.
func (l Location) ownRef(name string) string {
	rest, isKelix := strings.CutPrefix(name, "refs/kelix/")
	if l.Prefix == "" || !isKelix || strings.HasPrefix(name, attemptRefs) {
		return name
	}
	return branch.RefName(projects, path.Clean(l.Prefix)) + "/" + rest
}

// requireTop refuses a setting that only a project of the whole repository can have.
func (l Location) requireTop(setting string) error {
	if l.Prefix == "" {
		return nil
	}
	return fault.New(fault.Setup, setting+" does not work for a project in a subfolder, as "+l.Prefix+" is", "remove the setting, or move "+planning.Folder+" to the repository's root")
}

// projectKey names the subfolder whose review branch it is. The root's have none.
func projectKey(branch string) string { return "branch." + branch + ".kelixproject" }

// requireOwn refuses another project's review branch, whose work would be
// reviewed and merged as this one's.
func (r *Repo) requireOwn(branch string, settings map[string]string) error {
	owner := settings[projectKey(branch)]
	if settings[baseKey(branch)] == "" || owner == r.Prefix {
		return nil
	}
	return fault.New(fault.Setup, fmt.Sprintf("%s is the review branch of the project in %s", branch, cmp.Or(owner, "the repository's root")), "name another with --branch or [git] branch")
}
