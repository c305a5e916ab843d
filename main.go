// Command berth is a dashboard and REST API for editing how Kubernetes workloads are scheduled.
package main

import (
	"os"

	"berth/internal/cli"
)

func main() {
	if err := cli.Root().Execute(); err != nil {
		os.Exit(1)
	}
}
