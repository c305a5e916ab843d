// Package inprocess serves HTTP to clients in the same process, over no socket.
package inprocess

import (
	"context"
	"net"
	"net/http"
)

// URL is the address to give a client that dials a Server. It is never looked up.
const URL = "http://in-process.invalid"

// A Server is its own listener.
type Server struct {
	web      *http.Server
	accepted chan net.Conn
	closed   context.Context
}

// Serve runs until Close.
func Serve(handler http.Handler) *Server {
	closed, stop := context.WithCancel(context.Background())
	s := &Server{web: &http.Server{Handler: handler}, accepted: make(chan net.Conn), closed: closed}
	go func() { _ = s.web.Serve(listener{s, stop}) }() // it ends only by Close
	return s
}

// Dial is the DialContext of a client's transport.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case s.accepted <- server:
		return client, nil
	case <-s.closed.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close ends every connection.
func (s *Server) Close() { _ = s.web.Close() } // the listener's Close cannot fail

type listener struct {
	*Server
	stop context.CancelFunc
}

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l listener) Close() error {
	l.stop()
	return nil
}

func (listener) Addr() net.Addr { return &net.UnixAddr{Name: "in-process"} }
