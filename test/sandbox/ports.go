package sandbox

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// reservations keeps the sockets of FreePort from being collected, and so closed.
var reservations sync.Map

// FreePort returns a loopback TCP port that stays free for this program to listen on, again and again.
// The port lies below the range from which the kernel hands out ports, and the UDP port of the same
// number is held until this program ends, which tells other sandboxes that it is taken.
func FreePort() int {
	var err error
	for range 1000 {
		port := 15000 + rand.IntN(15000)
		if err = reserve(port); err == nil {
			return port
		}
	}
	panic(fmt.Errorf("no free port on loopback: %w", err))
}

func reserve(port int) error {
	reservation, err := net.ListenPacket("udp", Loopback(port))
	if err != nil {
		return err
	}
	reservations.Store(port, reservation)
	probe, err := net.Listen("tcp", Loopback(port))
	if err != nil {
		return err
	}
	return probe.Close()
}

// Loopback returns the HOST:PORT address of a port on loopback.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
