//go:build !linux

package journal

import "os"

func uncache(*os.File) {}
