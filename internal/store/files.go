package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Files is a Store in a folder, which is made on the first write. Each collection is a folder in it.
type Files string

const valueSuffix = ".json"

// Location is the path of the value's file.
func (f Files) Location(key Key) string {
	return filepath.Join(string(f), key.Collection, key.Name+valueSuffix)
}

// Get reads a value.
func (f Files) Get(_ context.Context, key Key) ([]byte, error) {
	data, err := os.ReadFile(f.Location(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return data, err
}

// List reads every value of a collection.
func (f Files) List(ctx context.Context, collection string) ([]Item, error) {
	files, err := os.ReadDir(filepath.Join(string(f), collection))
	var items []Item
	for _, file := range files {
		if name, isValue := strings.CutSuffix(file.Name(), valueSuffix); isValue {
			item := Item{Key: Key{collection, name}}
			if item.Data, item.Err = f.Get(ctx, item.Key); !errors.Is(item.Err, ErrNotFound) {
				items = append(items, item)
			}
		}
	}
	return items, ignoreAbsence(err)
}

// Put returns once the value is on the disk.
func (f Files) Put(_ context.Context, key Key, data []byte) error {
	if err := f.makeFolder(key); err != nil {
		return err
	}
	return atomic.WriteFile(f.Location(key), bytes.NewReader(data))
}

// Delete removes a value.
func (f Files) Delete(_ context.Context, key Key) error {
	return ignoreAbsence(os.Remove(f.Location(key)))
}

// Lock locks a file beside the value's. The system lets go of it when the process dies.
func (f Files) Lock(ctx context.Context, key Key) (context.Context, func(), error) {
	if err := f.makeFolder(key); err != nil {
		return nil, nil, err
	}
	lock := flock.New(f.lockFile(key))
	if taken, err := lock.TryLock(); err != nil {
		return nil, nil, err
	} else if !taken {
		return nil, nil, ErrLocked
	}
	// The last holder may have removed the file after it was opened here.
	locked, _ := lock.Stat()
	if present, _ := os.Stat(lock.Path()); !os.SameFile(locked, present) {
		return nil, nil, errors.Join(ErrLocked, lock.Unlock())
	}
	return context.WithoutCancel(ctx), func() {
		_ = os.Remove(lock.Path()) // one that stays is used again
		_ = lock.Unlock()          // it ends with the process at the latest
	}, nil
}

// Locked tries the lock, and lets go at once.
func (f Files) Locked(_ context.Context, key Key) (bool, error) {
	lock := flock.New(f.lockFile(key), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if err != nil {
		return false, ignoreAbsence(err)
	}
	return !free, lock.Unlock()
}

func (f Files) lockFile(key Key) string {
	return filepath.Join(string(f), key.Collection, key.Name+".lock")
}

func (f Files) makeFolder(key Key) error {
	return os.MkdirAll(filepath.Join(string(f), key.Collection), 0o700)
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
