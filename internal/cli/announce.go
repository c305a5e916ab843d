package cli

import (
	"fmt"
	"io"
	"net"
	"os"

	"berth/internal/api"
	"berth/internal/config"
)

// announce prints where Berth serves and, where only this machine's user can follow it, the sign-in link.
func announce(out io.Writer, server *api.Server, address net.Addr) error {
	settings, scheme := server.Config.Current(), "http"
	if settings.TLS.CertFile != "" {
		scheme = "https"
	}
	home := fmt.Sprintf("%s://%s%s/", scheme, address, settings.BasePath)
	words := fmt.Sprintf("Berth %s is serving at %s\n", Version, home)
	// A pod's output is collected, and read by people who may not hold its rights.
	inPod := os.Getenv("KUBERNETES_SERVICE_HOST") != ""
	if host, _, _ := net.SplitHostPort(address.String()); config.IsLoopback(host) && !inPod {
		words += fmt.Sprintf("Sign in, once and within five minutes: %s#link=%s\n", home, server.Auth.NewLinkCode())
	}
	_, err := io.WriteString(out, words)
	return err
}
