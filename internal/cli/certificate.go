package cli

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"berth/internal/config"
)

// A certificate follows its files, so that a renewed one is served without a restart.
type certificate struct {
	files   config.TLS
	log     *slog.Logger
	reread  rate.Sometimes
	mu      sync.Mutex
	current *tls.Certificate
}

// tlsConfig is nil if the config names no certificate.
func tlsConfig(files config.TLS, log *slog.Logger) (*tls.Config, error) {
	if files.CertFile == "" {
		return nil, nil
	}
	c := &certificate{files: files, log: log, reread: rate.Sometimes{Interval: time.Second}}
	return &tls.Config{GetCertificate: c.get}, c.load()
}

func (c *certificate) load() error {
	pair, err := tls.LoadX509KeyPair(c.files.CertFile, c.files.KeyFile)
	if err != nil {
		return fmt.Errorf("load tls.certFile and tls.keyFile: %w", err)
	}
	c.current = &pair
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reread.Do(func() {
		if err := c.load(); err != nil {
			c.log.Warn("serving the earlier certificate", "error", err)
		}
	})
	return c.current, nil
}
