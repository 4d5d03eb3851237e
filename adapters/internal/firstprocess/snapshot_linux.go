package firstprocess

import (
	"io/fs"
	"os"
	"syscall"
)

// snapshot is what a command can change in the namespace itself: its own folders, and its System V memory, queues and semaphores.
type snapshot struct {
	files   map[string]file
	entries map[string]int // of the folders among those, but for what is mounted in them
	shared  string
}

type file struct {
	device, inode uint64
	mode          uint32
}

func takeSnapshot(ownFolders []string) snapshot {
	s := snapshot{files: map[string]file{}, entries: map[string]int{}, shared: sharedObjects()}
	for _, folder := range ownFolders {
		s.add(folder, describe(folder).device)
	}
	return s
}

func (s snapshot) add(path string, ownDevice uint64) {
	f := describe(path)
	if s.files[path] = f; f.device != ownDevice || f.mode&syscall.S_IFMT != syscall.S_IFDIR {
		return
	}
	entries := list(path)
	s.entries[path] = len(entries)
	for _, entry := range entries {
		s.add(path+"/"+entry.Name(), ownDevice)
	}
}

func (s snapshot) isCurrent() bool {
	for path, was := range s.files {
		if describe(path) != was {
			return false
		}
	}
	for folder, count := range s.entries {
		if len(list(folder)) != count {
			return false
		}
	}
	return sharedObjects() == s.shared
}

func describe(path string) file {
	var stat syscall.Stat_t
	_ = syscall.Lstat(path, &stat) // what is missing has no inode
	return file{stat.Dev, stat.Ino, stat.Mode}
}

func list(folder string) []fs.DirEntry {
	entries, _ := os.ReadDir(folder) // one that cannot be read has another mode
	return entries
}

func sharedObjects() (tables string) {
	for _, name := range []string{"shm", "msg", "sem"} {
		table, _ := os.ReadFile("/proc/sysvipc/" + name) // a kernel may have none
		tables += string(table)
	}
	return tables
}
