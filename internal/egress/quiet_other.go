//go:build !unix

package egress

import "time"

// quiet cannot ask the socket here, so it trusts only a connection younger than any server's
// idle timeout.
func quiet(c *conn) bool { return time.Since(c.idleSince) < 2*time.Second }
