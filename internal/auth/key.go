package auth

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// SecretVariable names the environment variable that holds the signing key.
const SecretVariable = "BERTH_JWT_SECRET"

const minKeyBytes = 32

// LoadKey returns the signing key: that of SecretVariable, else a random one kept in the user's config folder.
func LoadKey() ([]byte, error) {
	if secret := os.Getenv(SecretVariable); secret != "" {
		return usableKey([]byte(secret), SecretVariable)
	}
	path, key, err := keptKey()
	if err != nil {
		return nil, fmt.Errorf("no signing key: set %s to at least %d random bytes, or fix this: %w", SecretVariable, minKeyBytes, err)
	}
	return usableKey(key, path)
}

// usableKey drops the line end that a key picks up in a file or a Secret, but not in a shell.
func usableKey(key []byte, source string) ([]byte, error) {
	if key = bytes.TrimSpace(key); len(key) < minKeyBytes {
		return nil, fmt.Errorf("%s holds %d bytes; a signing key needs at least %d (try: openssl rand -hex 32)", source, len(key), minKeyBytes)
	}
	return key, nil
}

func keptKey() (path string, key []byte, err error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(folder, "berth", "signing.key")
	if key, err = os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return path, key, err
	}
	if err := createKey(path); err != nil {
		return "", nil, err
	}
	key, err = os.ReadFile(path)
	return path, key, err
}

// createKey links a finished file into place, so that processes that race all read the one whole key.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "signing-*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
