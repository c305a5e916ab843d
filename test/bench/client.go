package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"

	"berth/test/sandbox"
)

// An endpoint is Berth or an API server, with a bearer token for it.
type endpoint struct {
	address, token string
	tls            *tls.Config
}

// apiServer is reached as its administrator: the cheapest caller there is, and so the hardest yardstick.
func apiServer(c *sandbox.Cluster) (endpoint, error) {
	config, err := rest.TLSConfigFor(c.Config)
	return endpoint{strings.TrimPrefix(c.Config.Host, "https://"), c.Config.BearerToken, config}, err
}

// A client is one HTTP/1.1 connection. It does next to nothing itself, because it shares the machine
// with what it measures. It serves one goroutine.
type client struct {
	endpoint
	conn    net.Conn
	replies *bufio.Reader
	request []byte
	body    bytes.Buffer
}

func (b *bench) dial(e endpoint) (*client, error) {
	conn, err := new(net.Dialer).DialContext(b.ctx, "tcp", e.address)
	if err != nil {
		return nil, err
	}
	if e.tls != nil {
		config := e.tls.Clone()
		config.ServerName, _, _ = net.SplitHostPort(e.address)
		conn = tls.Client(conn, config)
	}
	b.cleanups = append(b.cleanups, func() { _ = conn.Close() })
	return &client{endpoint: e, conn: conn, replies: bufio.NewReaderSize(conn, 64<<10)}, nil
}

func (b *bench) dialAPIServer(c *sandbox.Cluster) (*client, error) {
	e, err := apiServer(c)
	if err != nil {
		return nil, err
	}
	return b.dial(e)
}

// get, post and patch give a successful reply's body, which is valid until the next request.
func (c *client) get(path string) ([]byte, error) { return c.do(http.MethodGet, path, "", "") }

func (c *client) post(path, body string) ([]byte, error) {
	return c.do(http.MethodPost, path, "application/json", body)
}

func (c *client) patch(path, body string) ([]byte, error) {
	return c.do(http.MethodPatch, path, "application/strategic-merge-patch+json", body)
}

func (c *client) do(method, path, contentType, body string) ([]byte, error) {
	c.request = fmt.Appendf(c.request[:0], "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n", method, path, c.address, c.token)
	if contentType != "" {
		c.request = fmt.Appendf(c.request, "Content-Type: %s\r\nContent-Length: %d\r\n", contentType, len(body))
	}
	c.request = append(append(c.request, "\r\n"...), body...)
	if _, err := c.conn.Write(c.request); err != nil {
		return nil, err
	}
	resp, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	c.body.Reset()
	if _, err = c.body.ReadFrom(resp.Body); err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, &c.body)
	}
	return c.body.Bytes(), err
}

// holding checks a reply, so that no wrong answer is timed.
func holding(want string) func([]byte, error) error {
	text := []byte(want)
	return func(body []byte, err error) error {
		if err == nil && !bytes.Contains(body, text) {
			return fmt.Errorf("no %s in the reply %.500s", want, body)
		}
		return err
	}
}
