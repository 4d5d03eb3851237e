package git

import (
	"io/fs"
	"os"
	"strings"

	"kelix/markdown/lazy"
)

// Settings and commands are not among these: they can hold secrets, and widen what an agent may do.
var (
	instructionFile = lazy.Regexp(`(?:^|/)(?:(?:CLAUDE|AGENTS?|GEMINI)(?:\.local|\.override)?\.md|\.cursorrules|\.github/copilot-instructions\.md|` +
		`(?:\.claude/rules|\.cursor/rules|\.github/instructions|\.kiro/steering)/.+\.mdc?)$`)
	instructionFolder = lazy.Regexp(`(?:^|/)\.(?:claude|cursor|github|kiro)/(?:(?:rules|instructions|steering)/.*)?$`)
)

// LocalInstructions returns the files of instructions for agents that the owner's checkout
// has and does not track, by their paths from the top. It looks for them once, since that
// takes as long as the repository is large, and reads them each time.
func (r *Repo) LocalInstructions() (map[string][]byte, error) {
	const largest = 256 << 10
	// A folder with nothing tracked is one entry, which keeps installed packages' files out.
	untracked, err := r.runOnce(call{args: []string{"ls-files", "-z", "--others", "--directory"}})
	files, checkout := map[string][]byte{}, os.DirFS(r.Top)
	visit := func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && !instructionFolder().MatchString(name+"/") {
			return fs.SkipDir
		}
		if info, err := fs.Stat(checkout, name); err == nil && info.Mode().IsRegular() && info.Size() <= largest && instructionFile().MatchString(name) {
			if text, err := fs.ReadFile(checkout, name); err == nil { // the owner's own agent could not read it either
				files[name] = text
			}
		}
		return nil
	}
	for _, name := range splitNUL(untracked) {
		if instructionFile().MatchString(name) || instructionFolder().MatchString(name) {
			_ = fs.WalkDir(checkout, strings.TrimSuffix(name, "/"), visit) // visit returns no error
		}
	}
	return files, err
}
