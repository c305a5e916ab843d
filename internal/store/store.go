// Package store keeps Berth's few records: as files in a folder, or as ConfigMaps in a namespace.
// Every process that is given the same folder or namespace sees the same records and the same locks.
package store

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// MaxSize is the most bytes that a value is sure to have room for.
const MaxSize = 900 << 10

// The errors that callers tell apart. Any other means that the store cannot be used now.
var (
	ErrNotFound = errors.New("no such record")
	ErrDamaged  = errors.New("it does not hold compressed data")
	ErrLocked   = errors.New("another process holds the lock")
)

// IsDenied reports whether an error says that Berth has no use of the store at all, which waiting will not change.
func IsDenied(err error) bool {
	return apierrors.IsForbidden(err) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}

// A Key names a value. Both parts hold only lower-case letters, digits and inner hyphens.
type Key struct{ Collection, Name string }

// An Item is one value of a collection, or why it cannot be read.
type Item struct {
	Key
	Data []byte
	Err  error
}

// A Store holds JSON values. Each is replaced whole or not at all.
type Store interface {
	Get(ctx context.Context, key Key) ([]byte, error)
	List(ctx context.Context, collection string) ([]Item, error)
	Put(ctx context.Context, key Key, data []byte) error
	// Delete is not an error for a value that is not there.
	Delete(ctx context.Context, key Key) error

	// Lock takes a key's lock without waiting for it. It is held until unlock is called or the process dies.
	// The context that it gives ends if the lock is lost before that.
	Lock(ctx context.Context, key Key) (held context.Context, unlock func(), err error)
	// Locked reports whether a living process holds a key's lock.
	Locked(ctx context.Context, key Key) (bool, error)

	// Location tells an administrator where a value is.
	Location(key Key) string
}
