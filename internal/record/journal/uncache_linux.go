package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

// uncache drops a synced file from the kernel's cache, whose pages then serve the next one. Otherwise
// files that are seldom read would push out the database, and every write would take cold memory.
func uncache(file *os.File) {
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // it is only advice
}
