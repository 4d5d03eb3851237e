package firstprocess

import (
	"os"
	"strconv"
	"syscall"
)

// snapshot is what a command can change in the namespace itself: its own folders, and its System V memory, queues and semaphores.
type snapshot struct {
	files      map[string]file // in the own folders, down to where something is mounted
	ownFolders []string        // with those in them that lead to a mount
	shared     string
}

type file struct {
	device, inode uint64
	mode          uint32
}

// takeSnapshot is given each folder, followed by its device outside the namespace.
func takeSnapshot(args []string) *snapshot {
	s := &snapshot{files: map[string]file{}, shared: sharedObjects()}
	for ; len(args) >= 2; args = args[2:] {
		if folder, outside := args[0], args[1]; deviceOf(folder) != outside {
			s.add(folder, describe(folder).device)
		}
	}
	return s
}

func deviceOf(folder string) string {
	var stat syscall.Stat_t
	_ = syscall.Stat(folder, &stat) // what is missing has no device
	return strconv.FormatUint(stat.Dev, 10)
}

func (s *snapshot) add(path string, ownDevice uint64) {
	f := describe(path)
	if s.files[path] = f; f.device == ownDevice && f.mode&syscall.S_IFMT == syscall.S_IFDIR {
		s.ownFolders = append(s.ownFolders, path)
		for _, inner := range pathsIn(path) {
			s.add(inner, ownDevice)
		}
	}
}

// restore removes the files that were added, and reports whether the namespace is then as new. No other process may be in it.
func (s *snapshot) restore() bool {
	// Only while every mount is in its place can no removal reach into one.
	for path, was := range s.files {
		if describe(path) != was {
			return false
		}
	}
	for _, folder := range s.ownFolders {
		for _, path := range pathsIn(folder) {
			if _, isOld := s.files[path]; !isOld && os.RemoveAll(path) != nil {
				return false
			}
		}
	}
	return sharedObjects() == s.shared
}

func describe(path string) file {
	var stat syscall.Stat_t
	_ = syscall.Lstat(path, &stat) // what is missing has no inode
	return file{stat.Dev, stat.Ino, stat.Mode}
}

func pathsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // one that cannot be read has another mode
	for _, entry := range entries {
		paths = append(paths, folder+"/"+entry.Name())
	}
	return paths
}

func sharedObjects() (tables string) {
	for _, name := range []string{"shm", "msg", "sem"} {
		table, _ := os.ReadFile("/proc/sysvipc/" + name) // a kernel may have none
		tables += string(table)
	}
	return tables
}
