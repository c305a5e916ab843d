// Fetch gets the sandbox's programs ahead of the tests, whose time limit a build from source would
// otherwise use up, and prints the directory that holds them.
package main

import (
	"fmt"
	"log"

	"berth/test/sandbox"
)

func main() {
	dir, err := sandbox.Programs()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
