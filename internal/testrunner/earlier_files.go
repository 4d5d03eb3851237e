package testrunner

import (
	"os"
	"slices"
	"time"
)

// earlierFiles tells the files that a command wrote from those that an earlier one
// left. It holds the time of each one's last change, and so compares no two clocks.
type earlierFiles map[string]time.Time

// noteEarlierFiles moves recent times back, since a file system may give two writes in quick succession one time.
func noteEarlierFiles(files []string) earlierFiles {
	const coarsestClock = 2 * time.Second
	earlier := earlierFiles{}
	for _, file := range files {
		if changed := changeTime(file); time.Since(changed) < coarsestClock {
			_ = os.Chtimes(file, time.Time{}, changed.Add(-2*coarsestClock)) // at worst a new result is not read
		}
		earlier[file] = changeTime(file)
	}
	return earlier
}

// written returns those of the files that have been written since.
func (e earlierFiles) written(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return changeTime(file).Equal(e[file]) })
}

// take is written, but returns a file again only after another write.
func (e earlierFiles) take(files []string) []string {
	files = e.written(files)
	for _, file := range files {
		e[file] = changeTime(file)
	}
	return files
}

// changeTime is zero for anything but a regular file.
func changeTime(file string) time.Time {
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}
