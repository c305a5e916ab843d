package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
)

// keys holds the signing key and what is derived from it.
type keys struct {
	signing []byte
	sealing cipher.AEAD
}

func newKeys(key []byte) keys {
	block := must(aes.NewCipher(must(hkdf.Key(sha256.New, key, nil, "berth sealing", 32))))
	return keys{signing: key, sealing: must(cipher.NewGCMWithRandomNonce(block))}
}

// seal encrypts a secret that a client carries for Berth. It opens only for the same purpose.
func (k keys) seal(purpose string, secret []byte) string {
	return base64.RawURLEncoding.EncodeToString(k.sealing.Seal(nil, nil, secret, []byte(purpose)))
}

func (k keys) open(purpose, sealed string) ([]byte, error) {
	box, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return k.sealing.Open(nil, nil, box, []byte(purpose))
}

// stamp identifies a password hash without giving anything to guess against.
func (k keys) stamp(passwordHash string) string {
	return base64.RawURLEncoding.EncodeToString(must(hkdf.Key(sha256.New, k.signing, nil, "berth password "+passwordHash, 12)))
}
