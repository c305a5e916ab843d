// Fetch gets helm and the sandbox's programs ahead of the tests, whose time limit a build from source would
// otherwise use up, and prints the directory that holds the latter.
package main

import (
	"fmt"
	"log"

	"berth/test/chart"
	"berth/test/sandbox"
)

func main() {
	if _, err := chart.HelmDir(); err != nil {
		log.Fatal(err)
	}
	dir, err := sandbox.Programs()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
