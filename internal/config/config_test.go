package config

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var (
	hashA = "$2a$04$" + strings.Repeat("a", 53)
	hashB = "$2y$04$" + strings.Repeat("b", 53)
	alice = "- {name: alice, passwordHash: " + hashA + ", groups: [dev]}\n"
	bob   = "- {name: bob, passwordHash: " + hashB + "}\n"
)

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWrongFileIsRefusedWithItsLineAndKey(t *testing.T) {
	const provider = "oidc:\n  clientID: berth\n  redirectURL: https://ops.example.com/auth/oidc/callback\n"
	for text, want := range map[string]string{
		"listen: :80\nreadonly: true":                        "line 2: readonly: unknown key; the nearest known one is readOnly",
		"users:\n- name: a\n  password: hunter2":             "line 3: users[0].password: unknown key",
		"users:\n- name: a\n  passwordHash: hunter2":         "line 3: users[0].passwordHash: must be a bcrypt hash",
		"\nusers:\n- name: a":                                "line 3: users[0].passwordHash: must be a bcrypt hash",
		"users:\n" + alice + alice:                           "line 3: users[1].name: another user",
		"users:\n- {name: ' ', passwordHash: " + hashA + "}": "line 2: users[0].name: must be one line",
		"users: hunter2":                                     "line 1: users: must be a list",
		"readOnly: true\nreadOnly: false":                    "line 2: readOnly: already set on line 1",
		"readOnly: maybe":                                    "line 1: readOnly: must be true or false",
		"{stateDir: a, stateNamespace: b}":                   "line 1: stateDir: cannot be set together with stateNamespace",
		"stateNamespace: My_Space":                           "line 1: stateNamespace: must be the name of a namespace",
		"stateCluster: east":                                 "line 1: stateCluster: needs stateNamespace",
		"sessionTTL: 12":                                     "line 1: sessionTTL: must be a duration",
		"listen: 8080":                                       "line 1: listen: must be HOST:PORT",
		"basePath: /a/../b":                                  "line 1: basePath",
		"trustedProxies:\n- 10.0.0.0/8\n- ingress":           "line 3: trustedProxies[1]",
		"tls:\n  certFile: a.crt":                            "line 1: tls: needs both",
		"presets:\n- name: a\n  edits:\n  - {verb: add, section: toleration}": "line 4: presets[0].edits[0]: section",
		"presets:\n- name: a\n  edits:\n  - rule: {key: '${pool}'}":           "line 4: presets[0].edits[0].rule: no parameter gives ${pool}",
		"format: 2":                                                    "line 1: format",
		"- listen":                                                     "line 1: the file: must be keys with values",
		"listen: :80\n---\nreadOnly: true":                             "line 2: a second YAML document",
		"listen: :80\n\treadOnly: true":                                "line 2",
		provider + "  issuer: http://id.example.com":                   "line 4: oidc.issuer",
		provider + "  issuer: https://x.example\nbasePath: /b":         "line 3: oidc.redirectURL",
		provider + "  clientSecretFile: absent\n  issuer: ' '":         "line 4: oidc.clientSecretFile",
		provider + "  allowedGroups: []":                               "line 4: oidc.allowedGroups: lists no group",
		provider + "  allowedGroups:\n  # - ops":                       "line 4: oidc.allowedGroups: lists no group",
		provider + "  allowedGroups: ops":                              "line 4: oidc.allowedGroups: must be a list",
		provider + "  allowedGroups:\n  - ops\n  - ' '":                "line 6: oidc.allowedGroups[1]: must be one line",
		provider + "  allowedGroups: ['system:masters']\n  prefix: ''": "line 4: oidc.allowedGroups[0]: must not start with system:",
		provider + "  actAs: system:serviceaccount:berth:berth":        "line 4: oidc.actAs: must not start with system:",
		provider + "  actAs: ' '":                                      "line 4: oidc.actAs: must be one line",
		provider + "  actAs: alice\nusers:\n" + alice:                  "line 4: oidc.actAs: a password user",
		"# " + strings.Repeat("x", maxFileSize) + "\nformat: 1":        "1 MiB",
	} {
		_, err := Open(save(t, filepath.Join(t.TempDir(), "berth.yaml"), text), slog.Default())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: got %v, want %q and no secret", text, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	folder := t.TempDir()
	want := defaults()
	want.BasePath, want.ReadOnly, want.Kubeconfigs = "/berth", true, []string{filepath.Join(folder, "east.yaml")}
	for _, text := range []string{
		"basePath: /berth\nreadOnly: true\nkubeconfigs: [east.yaml]\n",
		"\ufeff---\r\nbasePath: berth/\r\nreadOnly: yes\r\nlisten:\r\nkubeconfigs:\r\n- ' ./east.yaml '\r\n---\r\n",
		`{"basePath": " /berth/ ", "readOnly": true, "kubeconfigs": ["east.yaml"]}`,
	} {
		got, err := parse(filepath.Join(folder, "berth.yaml"), []byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestAllowedGroupsGetThePrefixOnce(t *testing.T) {
	const provider = "oidc:\n  issuer: https://id.example.com\n  clientID: berth\n  redirectURL: https://ops.example.com/auth/oidc/callback\n"
	for text, want := range map[string]string{
		"": "",
		"  allowedGroups: [' ops ', 'oidc:shop', 007]":     "oidc:ops oidc:shop oidc:007",
		"  allowedGroups: [ops]\n  prefix: ''":             "ops",
		"  allowedGroups: ['acme:ops']\n  prefix: 'acme:'": "acme:acme:ops",
	} {
		got, err := parse("berth.yaml", []byte(provider+text))
		if err != nil || strings.Join(got.OIDC.ClusterGroups(), " ") != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestTheExampleHoldsTheDefaultsAndEveryCommentedKeyWorks(t *testing.T) {
	const path = "../../configs/berth.example.yaml"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := parse(path, text); err != nil || !cmp.Equal(got, defaults()) {
		t.Errorf("as shipped: %+v, %v", got, err)
	}
	text = regexp.MustCompile(`(?m)^#(\S|  )`).ReplaceAll(text, []byte("$1"))
	got, err := parse(path, bytes.ReplaceAll(text, []byte("PASTE-THE-HASH-HERE"), []byte(hashA)))
	if err != nil || len(got.Users) != 1 || got.OIDC.Scopes[0] != "openid" || !filepath.IsAbs(got.TLS.KeyFile) {
		t.Errorf("uncommented: %+v, %v", got, err)
	}
}

func TestUsersFollowTheFile(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "berth.yaml"), "readOnly: true\nusers:\n"+alice+bob)
	longAgo := time.Now().Add(-time.Hour)
	if err := os.Chtimes(path, longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	file, err := Open(path, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ name, text, want string }{
		{"a removed user goes", "users:\n" + alice, "alice dev"},
		{"a save of the same size is seen", "users:\n" + strings.Replace(alice, "dev", "ops", 1), "alice ops"},
		{"an added user comes", "users:\n" + alice + bob, "alice dev bob"},
		{"a typo locks nobody out", "userz:\n" + alice + bob, "alice dev bob"},
		{"a typo does not save a removed user", "userz:\n#" + alice + bob, "bob"},
		{"an empty file has no users", "", ""},
	} {
		save(t, path, step.text)
		var got []string
		for _, user := range file.Current().Users {
			got = append(append(got, user.Name), user.Groups...)
		}
		if strings.Join(got, " ") != step.want || !file.Current().ReadOnly {
			t.Errorf("%s: users %q, read-only %v", step.name, got, file.Current().ReadOnly)
		}
	}
}
