package main

import (
	"net"
	"slices"
	"sync"
	"time"
)

// A relay passes TCP connections on to one loopback address, as a network would: late, and until it resets them.
type relay struct {
	net.Listener
	target    string
	roundTrip time.Duration

	mu       sync.Mutex
	accepted []*net.TCPConn
}

func (b *bench) relay(target string, roundTrip time.Duration) (*relay, error) {
	listener, err := new(net.ListenConfig).Listen(b.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{Listener: listener, target: target, roundTrip: roundTrip}
	b.cleanups = append(b.cleanups, func() { _ = listener.Close(); r.reset() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn.(*net.TCPConn))
		}
	}()
	return r, nil
}

func (r *relay) serve(near *net.TCPConn) {
	r.mu.Lock()
	r.accepted = append(r.accepted, near)
	r.mu.Unlock()
	time.Sleep(r.roundTrip) // TCP's own handshake
	far, err := net.Dial("tcp", r.target)
	if err != nil {
		_ = near.Close()
		return
	}
	go r.copyLate(far, near)
	r.copyLate(near, far)
}

// copyLate delays every byte by half a round trip, and limits nobody's bandwidth.
func (r *relay) copyLate(to, from net.Conn) {
	type segment struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan segment, 4096)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 64<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			inFlight <- segment{slices.Clone(buffer[:n]), time.Now().Add(r.roundTrip / 2)}
		}
	}()
	for s := range inFlight {
		time.Sleep(time.Until(s.due))
		_, _ = to.Write(s.data) // the other direction notices a broken connection, and closes this one
	}
	_ = to.Close()
}

// reset ends every connection with a TCP reset.
func (r *relay) reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.accepted {
		_ = conn.SetLinger(0) // it may have been closed already
		_ = conn.Close()
	}
	r.accepted = nil
}
