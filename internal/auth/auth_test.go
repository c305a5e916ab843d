package auth

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/bcrypt"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
	"berth/internal/store"
)

const client = "192.0.2.1"

var testKey = bytes.Repeat([]byte("k"), minKeyBytes)

// A rig is a Service with a config file and a clock that the test controls.
type rig struct {
	*Service
	t     *testing.T
	path  string
	clock time.Time
}

func newRig(t *testing.T, configText string) *rig {
	r := &rig{t: t, path: filepath.Join(t.TempDir(), "berth.yaml"), clock: time.Now().Add(time.Minute)}
	r.configure(configText)
	r.Service = New(testKey, must(config.Open(r.path, slog.New(slog.DiscardHandler))), nil, store.Files(t.TempDir()))
	r.now = func() time.Time { return r.clock }
	return r
}

func (r *rig) configure(text string) {
	if err := os.WriteFile(r.path, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wantCaller(token string, want k8s.Caller) {
	r.t.Helper()
	session, err := r.Verify(token)
	if err != nil {
		r.t.Fatal(err)
	}
	if diff := cmp.Diff(want, session.Caller); diff != "" {
		r.t.Error(diff)
	}
}

func wantRefusal(t *testing.T, what string, reason problem.Reason, err error) {
	t.Helper()
	if !problem.Is(err, reason) {
		t.Errorf("%s: got %v, want %s", what, err, reason)
	}
}

func errOf[T any](_ T, err error) error { return err }

func userLine(name, password string) string {
	return fmt.Sprintf("- {name: %s, passwordHash: %s, groups: [dev]}\n", name, must(bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)))
}

func TestATokenStandsForItsCallerUntilItExpires(t *testing.T) {
	for _, caller := range []k8s.Caller{{AsKubeconfig: true}, {User: "张三", Groups: []string{"a,b", "c"}}} {
		r := newRig(t, "")
		token := must(r.Issue(caller, time.Hour)).Token
		r.wantCaller(token, caller)
		r.clock = r.clock.Add(time.Hour)
		wantRefusal(t, "remembered", problem.Unauthorized, errOf(r.Verify(token)))
		r.verified.Purge()
		wantRefusal(t, "seen afresh", problem.Unauthorized, errOf(r.Verify(token)))
	}
}

func TestOnlyBerthsOwnFormOfTokenIsAccepted(t *testing.T) {
	r := newRig(t, "")
	signed := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		c := jwt.MapClaims{"iss": issuer, "aud": audience, "sub": "alice", "src": "command", "exp": r.clock.Add(time.Hour).Unix()}
		maps.Copy(c, changes)
		maps.DeleteFunc(c, func(_ string, value any) bool { return value == nil })
		return must(jwt.NewWithClaims(method, c).SignedString(key))
	}
	with := func(changes jwt.MapClaims) string { return signed(jwt.SigningMethodHS256, testKey, changes) }
	r.wantCaller(with(nil), k8s.Caller{User: "alice"})
	for name, token := range map[string]string{
		"empty":                     "",
		"unsigned":                  signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"another algorithm":         signed(jwt.SigningMethodHS512, testKey, nil),
		"another key":               signed(jwt.SigningMethodHS256, []byte("another"), nil),
		"no expiry":                 with(jwt.MapClaims{"exp": nil}),
		"another issuer":            with(jwt.MapClaims{"iss": "other"}),
		"another audience":          with(jwt.MapClaims{"aud": "other"}),
		"no source":                 with(jwt.MapClaims{"src": nil}),
		"no name":                   with(jwt.MapClaims{"sub": nil}),
		"a blank name":              with(jwt.MapClaims{"sub": " "}),
		"a name and kubeconfig":     with(jwt.MapClaims{"kubeconfig": true}),
		"OIDC that is switched off": with(jwt.MapClaims{"src": "oidc"}),
		"no Kubernetes credential":  with(jwt.MapClaims{"src": "kubernetes", "cluster": "east"}),
	} {
		wantRefusal(t, name, problem.Unauthorized, errOf(r.Verify(token)))
	}
}

func TestAPasswordSessionFollowsTheConfigFile(t *testing.T) {
	alice := userLine("alice", "right")
	r := newRig(t, "users:\n"+alice)
	wantRefusal(t, "wrong password", problem.Unauthorized, errOf(r.SignInWithPassword(t.Context(), client, "alice", "wrong")))
	wantRefusal(t, "another's password", problem.Unauthorized, errOf(r.SignInWithPassword(t.Context(), client, "bob", "right")))
	token := must(r.SignInWithPassword(t.Context(), client, " alice ", "right")).Token
	r.wantCaller(token, k8s.Caller{User: "alice", Groups: []string{"dev"}})
	r.configure("users:\n" + strings.Replace(alice, "[dev]", "[ops]", 1))
	r.wantCaller(token, k8s.Caller{User: "alice", Groups: []string{"ops"}})
	r.configure("users:\n" + userLine("alice", "changed"))
	wantRefusal(t, "changed password", problem.Unauthorized, errOf(r.Verify(token)))
	r.configure("users: []")
	wantRefusal(t, "removed user", problem.Unauthorized, errOf(r.Verify(token)))
}

func TestFailedSignInsAreHeldBack(t *testing.T) {
	r := newRig(t, "users:\n"+userLine("alice", "right"))
	signIn := func(address, name, password string) error {
		return errOf(r.SignInWithPassword(t.Context(), address, name, password))
	}
	var checked atomic.Int32
	var attempts sync.WaitGroup
	for range 40 {
		attempts.Go(func() {
			if problem.Is(signIn(client, "alice", "wrong"), problem.Unauthorized) {
				checked.Add(1)
			}
			if err := signIn("192.0.2.2", "alice", "right"); err != nil {
				t.Errorf("the owner, elsewhere: %v", err)
			}
		})
	}
	attempts.Wait()
	if n := int(checked.Load()); n < failuresPerAccount || n >= failuresPerAccount+cap(r.local.slots) {
		t.Errorf("%d parallel attempts were checked", n)
	}
	wantRefusal(t, "even the right password", problem.TooManyRequests, signIn(client, "alice", "right"))
	r.clock = r.clock.Add(time.Minute)
	if err := signIn(client, "alice", "right"); err != nil {
		t.Errorf("a minute later: %v", err)
	}
	for i := range failuresPerClient {
		wantRefusal(t, "another name", problem.Unauthorized, signIn(fmt.Sprintf("2001:db8::%x", i), fmt.Sprint("user", i), "wrong"))
	}
	wantRefusal(t, "one IPv6 network", problem.TooManyRequests, signIn("2001:db8::ffff", "alice", "right"))
}

func TestTheTablesAreBounded(t *testing.T) {
	r := newRig(t, "")
	for i := range trackedFailures {
		wantRefusal(t, "no link", problem.Unauthorized, errOf(r.SignInWithLink(t.Context(), fmt.Sprint(i), "")))
	}
	for i := range verifiedTokens + 10 {
		must(r.Verify(must(r.Issue(k8s.Caller{User: fmt.Sprint(i)}, time.Hour)).Token))
	}
	if r.local.failures.Len() != trackedFailures || r.verified.Len() != verifiedTokens {
		t.Errorf("%d clients and %d tokens are remembered", r.local.failures.Len(), r.verified.Len())
	}
}

func TestALinkWorksOnceWithinFiveMinutes(t *testing.T) {
	r := newRig(t, "")
	code := r.NewLinkCode()
	wantRefusal(t, "another code", problem.Unauthorized, errOf(r.SignInWithLink(t.Context(), client, "other")))
	r.wantCaller(must(r.SignInWithLink(t.Context(), client, code)).Token, k8s.Caller{AsKubeconfig: true})
	wantRefusal(t, "second use", problem.Unauthorized, errOf(r.SignInWithLink(t.Context(), client, code)))
	code = r.NewLinkCode()
	r.clock = r.clock.Add(5 * time.Minute)
	wantRefusal(t, "late", problem.Unauthorized, errOf(r.SignInWithLink(t.Context(), client, code)))
}

func TestAKubernetesTokenTravelsEncrypted(t *testing.T) {
	r := newRig(t, "")
	r.whoami = func(_ context.Context, cluster, _ string) (string, []string, error) {
		if cluster != "east" {
			return "", nil, problem.New(problem.ClusterNotFound, "east")
		}
		return "robot", []string{"robots"}, nil
	}
	token := must(r.SignInWithToken(t.Context(), client, "east", " Bearer cluster-\nsecret\n")).Token
	r.wantCaller(token, k8s.Caller{User: "robot", Groups: []string{"robots"}, Cluster: "east", Token: "cluster-secret"})
	if payload := must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])); bytes.Contains(payload, []byte("cluster-secret")) {
		t.Errorf("the credential can be read in %s", payload)
	}
	wantRefusal(t, "unknown cluster", problem.Unauthorized, errOf(r.SignInWithToken(t.Context(), client, "west", "x")))
	wantRefusal(t, "blank token", problem.Unauthorized, errOf(r.SignInWithToken(t.Context(), client, "east", " ")))
}

func TestTheKeptKeyIsPrivateAndTheSameForAllWhoRace(t *testing.T) {
	for _, variable := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv(SecretVariable, "")
	var loaded [16][]byte
	var starts sync.WaitGroup
	for i := range loaded {
		starts.Go(func() { loaded[i] = must(LoadKey()) })
	}
	starts.Wait()
	for _, key := range loaded {
		if !bytes.Equal(key, loaded[0]) {
			t.Fatal("two keys were made")
		}
	}
	files := must(os.ReadDir(filepath.Join(must(os.UserConfigDir()), "berth")))
	if len(files) != 1 || must(files[0].Info()).Mode().Perm() != 0o600 {
		t.Errorf("want one file of mode 0600, got %v", files)
	}
	t.Setenv(SecretVariable, "short")
	if _, err := LoadKey(); err == nil || !strings.Contains(err.Error(), SecretVariable) {
		t.Errorf("a short secret: %v", err)
	}
}
