package git

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// landings is the record of how kelix has lately moved the branches of one checkout.
// A git command that kelix could not see may write back the index from before such
// a move; this is what that is noticed by. Only a holder of the plan's lock writes it.
type landings struct {
	Moves []landing `json:"moves"`
	// Tip and Index identify the state in which nothing was last found undone.
	Tip   string `json:"tip"`
	Index string `json:"index"`
}

type landing struct {
	Branch string    `json:"branch"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	At     time.Time `json:"at"`
}

func landingsFile(gitDir string) string { return filepath.Join(gitDir, "kelix", "landings.json") }

func readLandings(gitDir string) (record landings) {
	if json.Unmarshal([]byte(textOf(landingsFile(gitDir))), &record) != nil {
		return landings{}
	}
	return record
}

// write may fail: a landing does not depend on its record.
func (l landings) write(gitDir string) {
	file := landingsFile(gitDir)
	if data, err := json.Marshal(l); err == nil && os.MkdirAll(filepath.Dir(file), 0o777) == nil && os.WriteFile(file+".new", data, 0o666) == nil {
		os.Remove(file) // a rename over it would have some file systems wait for the disk
		_ = os.Rename(file+".new", file)
	}
}

// indexStamp changes whenever git writes the index.
func indexStamp(gitDir string) string {
	info, err := os.Stat(filepath.Join(gitDir, "index"))
	if err != nil {
		return ""
	}
	stat, _ := info.Sys().(*syscall.Stat_t) // on Unix there is no other kind
	return fmt.Sprint(stat.Ino, info.Size(), info.ModTime().UnixNano())
}

// land commits the transaction, and records the move.
func (t *transaction) land() bool {
	const most = 100
	dir, move := t.repo.GitDir, t.move
	record := readLandings(dir)
	wasIntact := len(record.Moves) == 0 || record.Tip == move.from && record.Index == indexStamp(dir)
	record.Moves = append(record.Moves[max(0, len(record.Moves)+1-most):], landing{move.name, move.from, move.to, time.Now().UTC().Truncate(time.Second)})
	record.write(dir) // first, since the transaction outlives a kill
	if !t.commit() {
		record.Moves = record.Moves[:len(record.Moves)-1]
		record.write(dir)
		return false
	}
	if wasIntact {
		record.Tip, record.Index = move.to, indexStamp(dir)
		record.write(dir)
	}
	return true
}

// markIntact saves the next look, and forgets the moves that no command can still be
// racing with. To undo one of those is the owner's own choice.
func (l landings) markIntact(gitDir, tip, index string) {
	const watchedFor = time.Hour
	count := len(l.Moves)
	l.Moves = slices.DeleteFunc(l.Moves, func(move landing) bool { return time.Since(move.At).Abs() > watchedFor })
	if len(l.Moves) < count || l.Tip != tip || l.Index != index {
		l.Tip, l.Index = tip, index
		l.write(gitDir)
	}
}

// landedFiles is the code that one move changed, or the plan's files. They are
// judged apart, since the plan goes on changing in the checkout.
type landedFiles struct {
	landing
	changes   []fileChange
	isPartial bool // the changes are those that were reversed, and not all
}

func (l landedFiles) touches(other fileChange) bool {
	return slices.ContainsFunc(l.changes, func(c fileChange) bool { return c.path == other.path })
}

// landedFilesOf returns what the moves of a branch changed, the oldest first.
func (r *Repo) landedFilesOf(moves []landing, name string) (landed []landedFiles, err error) {
	moves = slices.DeleteFunc(slices.Clone(moves), func(move landing) bool { return move.Branch != name })
	var hashes []string
	for _, move := range moves {
		hashes = append(hashes, move.From, move.To)
	}
	kinds, err := r.kinds(hashes)
	moves = slices.DeleteFunc(moves, func(move landing) bool { return kinds[move.From] != "commit" || kinds[move.To] != "commit" })
	if err != nil || len(moves) == 0 {
		return nil, err
	}
	var pairs strings.Builder
	for _, move := range moves {
		pairs.WriteString(move.To + " " + move.From + "\n")
	}
	out, err := r.run(call{args: []string{"diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none"}, stdin: pairs.String()})
	fields := splitNUL(out)
	for _, move := range moves { // each is the commit's hash, and then its changes
		changes := parseRaw(fields[min(1, len(fields)):])
		fields = fields[min(1+2*len(changes), len(fields)):]
		var code, plan []fileChange
		for _, change := range changes {
			if inAnyPlan(change.path) {
				plan = append(plan, change)
			} else {
				code = append(code, change)
			}
		}
		landed = append(landed, landedFiles{landing: move, changes: code}, landedFiles{landing: move, changes: plan})
	}
	return slices.DeleteFunc(landed, func(l landedFiles) bool { return len(l.changes) == 0 }), err
}

// filesAheadOf returns the files that hold what a recent landing made of the changes' new versions.
// They are found so when several lost tasks land again, one after the other.
func (r *Repo) filesAheadOf(name string, changes []fileChange) (edits, error) {
	landed, err := r.landedFilesOf(readLandings(r.GitDir).Moves, name)
	if err != nil {
		return nil, err
	}
	versions, later := newVersions(changes), edits{}
	for _, l := range landed {
		for _, c := range l.changes {
			if versions.has(c.path) && versions[c.path] == c.from {
				versions[c.path], later[c.path] = c.to, c.to
			}
		}
	}
	return r.matchingFiles(later)
}
