package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// A KeyPair is a certificate and its private key, in PEM.
type KeyPair struct{ Cert, Key []byte }

// Write stores the pair in dir as NAME.crt and NAME.key.
func (p KeyPair) Write(dir, name string) error {
	path := filepath.Join(dir, name)
	return errors.Join(os.WriteFile(path+".crt", p.Cert, 0o600), os.WriteFile(path+".key", p.Key, 0o600))
}

// An Authority is a throwaway certificate authority. Its methods panic on errors, which only a broken
// source of randomness can cause.
type Authority struct {
	KeyPair
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// NewAuthority makes a self-signed authority.
func NewAuthority(name string) *Authority {
	key := newKey()
	certificate := must(cert.NewSelfSignedCACert(cert.Config{CommonName: name}, key))
	return &Authority{KeyPair: encodePair(certificate.Raw, key), cert: certificate, key: key}
}

// Client issues a client certificate for a Kubernetes user.
func (a *Authority) Client(user string, groups ...string) KeyPair {
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// Server issues a serving certificate for loopback and any further host names.
func (a *Authority) Server(hosts ...string) KeyPair {
	return a.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    append([]string{"localhost"}, hosts...),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
}

func (a *Authority) issue(template *x509.Certificate) KeyPair {
	key := newKey()
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), a.cert.NotAfter
	template.KeyUsage = x509.KeyUsageDigitalSignature
	return encodePair(must(x509.CreateCertificate(rand.Reader, template, a.cert, key.Public(), a.key)), key)
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encodePair(der []byte, key *ecdsa.PrivateKey) KeyPair {
	return KeyPair{
		Cert: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der}),
		Key:  must(keyutil.MarshalPrivateKeyToPEM(key)),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
