//go:build unix

package egress

import (
	"errors"
	"syscall"
)

// quiet tries a read that cannot block. Only a healthy idle socket has nothing to say.
func quiet(c *conn) bool {
	raw, err := c.socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return false
	}
	var readErr error
	err = raw.Control(func(fd uintptr) {
		var b [1]byte
		_, readErr = syscall.Read(int(fd), b[:])
	})
	return err == nil && errors.Is(readErr, syscall.EAGAIN)
}
