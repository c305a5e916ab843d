package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"berth/internal/api"
)

const (
	// answerGrace is the time left to answer a request whose own is up: a write that has been sent is awaited.
	answerGrace = 30 * time.Second
	// maxHeaders leaves room for a token that lists a few thousand groups.
	maxHeaders = 256 << 10
)

// listen serves until ctx ends.
func listen(ctx context.Context, out io.Writer, server *api.Server, address string) error {
	settings := server.Config.Current()
	handler, err := server.Handler()
	if err != nil {
		return err
	}
	secure, err := tlsConfig(settings.TLS, server.Log)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(address, settings.Listen))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	web := &http.Server{
		Handler:           handler,
		TLSConfig:         secure,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       settings.RequestTimeout,
		WriteTimeout:      settings.RequestTimeout + answerGrace,
		MaxHeaderBytes:    maxHeaders,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(server.Log.Handler(), slog.LevelWarn),
	}
	stopping := make(chan struct{})
	server.Draining, server.Stopping, server.Bulk.Stopping = ctx.Done(), stopping, stopping
	web.RegisterOnShutdown(func() { close(stopping) })
	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	}()
	if err := announce(out, server, listener.Addr()); err != nil {
		return err
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	server.Log.Info("stopping")
	time.Sleep(settings.ShutdownDelay)
	defer server.Bulk.Wait()
	return drain(context.WithoutCancel(ctx), web)
}

// drain takes no more requests, and waits for those under way.
func drain(ctx context.Context, web *http.Server) error {
	ctx, cancel := context.WithTimeout(ctx, web.WriteTimeout)
	defer cancel()
	if err := web.Shutdown(ctx); err != nil {
		return fmt.Errorf("stopped with requests still under way after %s: %w", web.WriteTimeout, err)
	}
	return nil
}
