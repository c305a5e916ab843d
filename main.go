// Command berth is a dashboard, REST API and command line for editing how Kubernetes workloads are scheduled.
package main

import (
	"os"

	"berth/internal/cli"
)

func main() { os.Exit(cli.Main()) }
