// Weir is a self-hosted, multi-tenant AI gateway.
package main

import (
	"os"

	"github.com/weir-gateway/weir/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
