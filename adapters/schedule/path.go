package schedule

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Path is the folders in which programs are looked up, in order.
type Path []string

// ParsePath keeps the folders of a PATH that exist, once each. It drops
// relative ones, which would mean another folder under a scheduler.
func ParsePath(text string) Path {
	var path Path
	for _, folder := range filepath.SplitList(text) {
		folder = filepath.Clean(folder)
		if info, err := os.Stat(folder); err == nil && info.IsDir() && filepath.IsAbs(folder) && !slices.Contains(path, folder) {
			path = append(path, folder)
		}
	}
	return path
}

// Without returns the folders that the other path lacks.
func (p Path) Without(other Path) Path {
	return slices.DeleteFunc(slices.Clone(p), func(folder string) bool { return slices.Contains(other, folder) })
}

// Missing returns the programs that none of the folders holds.
func (p Path) Missing(programs []string) []string {
	return slices.DeleteFunc(slices.Clone(programs), func(program string) bool { return p.folderOf(program) != "" })
}

func (p Path) folderOf(program string) string {
	for _, folder := range p {
		if _, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return folder
		}
	}
	return ""
}

// foldersWith returns the folders in which the programs and their interpreters are found.
func (p Path) foldersWith(programs []string) Path {
	var folders Path
	queue := slices.Clone(programs)
	for i := 0; i < len(queue); i++ {
		folder := p.folderOf(queue[i])
		if folder == "" {
			continue
		}
		folders = append(folders, folder)
		if next := interpreter(filepath.Join(folder, queue[i])); next != "" && !slices.Contains(queue, next) {
			queue = append(queue, next)
		}
	}
	return folders
}

// interpreter returns the name of the program that a script's #! line runs,
// directly or through env.
func interpreter(script string) string {
	const longestShebang = 256
	file, err := os.Open(script)
	if err != nil {
		return "" // what cannot be read cannot be interpreted either
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, longestShebang)) // likewise
	line, _, _ := strings.Cut(string(head), "\n")
	command, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	for _, word := range strings.Fields(command) {
		if name := filepath.Base(word); name != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}
