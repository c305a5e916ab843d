package cli

import (
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"golang.org/x/crypto/bcrypt"

	"berth/internal/auth"
	"berth/internal/config"
	"berth/internal/k8s"
)

func printedBy(cmd *cobra.Command, input string, args ...string) (string, error) {
	var out strings.Builder
	cmd.SilenceUsage = true
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.Execute()
	return strings.TrimSuffix(out.String(), "\n"), err
}

func TestTokenCommand(t *testing.T) {
	key := strings.Repeat("k", 32)
	t.Setenv(auth.SecretVariable, key)
	cfg, err := config.Open("", slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]k8s.Caller{
		"":                                   {AsKubeconfig: true},
		"--user alice --group a,b --group c": {User: "alice", Groups: []string{"a,b", "c"}},
	} {
		token, _ := printedBy(tokenCommand(), "", strings.Fields(args)...)
		if session, err := auth.New([]byte(key), cfg, nil, nil).Verify(token); err != nil || !cmp.Equal(session.Caller, want) {
			t.Errorf("%q: got %+v, %v", args, session, err)
		}
	}
	for _, args := range []string{"--user=", "--group dev", "--user alice --group=", "--ttl 0s", "--config absent.yaml"} {
		if out, err := printedBy(tokenCommand(), "", strings.Fields(args)...); err == nil || out != "" {
			t.Errorf("%q: printed %q, error %v", args, out, err)
		}
	}
}

func TestHashPasswordCommand(t *testing.T) {
	hash, err := printedBy(hashPasswordCommand(), "two words \r\n")
	if err != nil || bcrypt.CompareHashAndPassword([]byte(hash), []byte("two words ")) != nil {
		t.Errorf("got %q, %v", hash, err)
	}
	for _, password := range []string{"", "\n", strings.Repeat("x", 73)} {
		if hash, err := printedBy(hashPasswordCommand(), password); err == nil {
			t.Errorf("%q: got %q", password, hash)
		}
	}
}
