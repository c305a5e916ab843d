// Fetch builds Karmada ahead of the tests, whose time limit the build would otherwise use up,
// and prints the directory that holds its programs.
package main

import (
	"fmt"
	"log"

	"berth/test/karmada"
)

func main() {
	dir, err := karmada.Programs()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
