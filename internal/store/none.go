package store

import (
	"context"
	"errors"
)

// None holds no record and takes none. It is for a cluster that is read from files, to which no batch has been applied.
type None struct{}

var errNone = errors.New("no records are kept of a cluster that is read from files")

// Get finds nothing.
func (None) Get(context.Context, Key) ([]byte, error) { return nil, ErrNotFound }

// List finds nothing.
func (None) List(context.Context, string) ([]Item, error) { return nil, nil }

// Put fails.
func (None) Put(context.Context, Key, []byte) error { return errNone }

// Delete has nothing to do.
func (None) Delete(context.Context, Key) error { return nil }

// Lock fails.
func (None) Lock(context.Context, Key) (context.Context, func(), error) { return nil, nil, errNone }

// Locked is false.
func (None) Locked(context.Context, Key) (bool, error) { return false, nil }

// Location is nowhere.
func (None) Location(Key) string { return "" }
