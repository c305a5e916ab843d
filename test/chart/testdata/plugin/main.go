// A stand-in for aws-iam-authenticator. It trades the pod's web identity for a token, and caches that in its home.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	token, err := os.ReadFile(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
	if err == nil {
		err = os.WriteFile(filepath.Join(os.Getenv("HOME"), "cache"), token, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Printf(`{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": %q}}`, token)
}
