package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"berth/test/demo/world"
	"berth/test/sandbox"
)

var signInLink = regexp.MustCompile(`https?://[^\s#"]+#[^\s"]+`)

// serve starts Berth on a's kubeconfig, with a signing key of its own, and fills in the rest of a.
func serve(ctx context.Context, o options, a *access) (berth *sandbox.Process, err error) {
	a.SigningKey = rand.Text() + rand.Text()
	command := func(args ...string) *exec.Cmd {
		if o.config != "" {
			args = append(args, "--config", o.config)
		}
		cmd := exec.CommandContext(ctx, o.berth, args...)
		cmd.Env = append(os.Environ(), "BERTH_JWT_SECRET="+a.SigningKey, "XDG_STATE_HOME="+filepath.Dir(a.Kubeconfig))
		return cmd
	}

	a.LimitedUser, a.LimitedNamespace = world.LimitedUser, world.LimitedNamespace
	if a.Token, err = sandbox.Output(command("token")); err != nil {
		return nil, err
	}
	if a.LimitedToken, err = sandbox.Output(command("token", "--user", a.LimitedUser)); err != nil {
		return nil, err
	}

	address := sandbox.Loopback(sandbox.FreePort())
	a.URL, a.Log = "http://"+address, filepath.Join(filepath.Dir(a.Kubeconfig), "berth.log")
	if berth, err = sandbox.Spawn(command("serve", "--kubeconfig", a.Kubeconfig, "--listen", address), a.Log); err != nil {
		return nil, err
	}
	return berth, berth.Await(func() error {
		if a.Link = signInLink.FindString(berth.LogTail()); a.Link == "" {
			return errors.New("it has printed no sign-in link")
		}
		return sandbox.Listening(address)
	})
}
