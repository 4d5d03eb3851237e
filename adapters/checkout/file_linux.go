package checkout

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func swapFiles(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// awaitWriters waits briefly until nobody has the file open for writing, and
// keeps it so until release. The kernel grants a read lease on that condition.
func awaitWriters(file *os.File) (release func()) {
	const patience = 300 * time.Millisecond
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
		if !errors.Is(err, unix.EAGAIN) || time.Since(began) > patience || isRemote(file) {
			// Closing would not do: a child that is just being started shares the lease.
			return func() { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) }
		}
	}
}

// isRemote tells the file systems that refuse a lease whether or not anyone writes.
func isRemote(file *os.File) bool {
	var info unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &info) != nil {
		return false
	}
	kind := uint32(info.Type)
	return kind == unix.NFS_SUPER_MAGIC || kind == unix.CIFS_SUPER_MAGIC || kind == unix.SMB2_SUPER_MAGIC
}
