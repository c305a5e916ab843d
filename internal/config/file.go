package config

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxFileSize = 1 << 20
	// Two saves within one tick of a file system's clock leave the same time stamp,
	// so the stamp of a file younger than this proves nothing.
	coarsestStamp = 2 * time.Second
)

// A File is a config file that Berth keeps following.
type File struct {
	path    string
	log     *slog.Logger
	reading sync.Mutex
	last    atomic.Pointer[version]
}

// A version is the file as it was at one moment.
type version struct {
	config *Config
	text   []byte
	// stamp is nil if the next look must read the file whatever its stamp says.
	stamp os.FileInfo
}

// Open reads the config file at path. With no path it gives the defaults.
func Open(path string, log *slog.Logger) (*File, error) {
	f := &File{path: path, log: log}
	first := &version{config: defaults()}
	if path != "" {
		var err error
		if first.text, first.stamp, err = read(path); err != nil {
			return nil, err
		}
		if first.config, err = parse(path, first.text); err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			f.path = "" // a pipe can be read only once
		}
	}
	f.last.Store(first)
	return f, nil
}

// Current returns the config with its users and presets as the file has them now. It costs one stat.
func (f *File) Current() *Config {
	last := f.last.Load()
	if f.path == "" || last.describes(f.path) {
		return last.config
	}
	return f.reread()
}

func (v *version) describes(path string) bool {
	if v.stamp == nil {
		return false
	}
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, v.stamp) && now.Size() == v.stamp.Size() && now.ModTime().Equal(v.stamp.ModTime())
}

func (f *File) reread() *Config {
	f.reading.Lock()
	defer f.reading.Unlock()
	last := f.last.Load()
	text, stamp, err := read(f.path)
	next := &version{config: last.config, text: text, stamp: stamp}
	if !bytes.Equal(text, last.text) {
		next.config = f.follow(*last.config, text, err)
	}
	f.last.Store(next)
	return next.config
}

func (f *File) follow(config Config, text []byte, err error) *Config {
	var saved *Config
	if err == nil {
		saved, err = parse(f.path, text)
	}
	if err != nil {
		f.log.Error("the config file has changed and cannot be used; only users that it still lists keep their access", "error", err)
		config.Users = stillListed(config.Users, text)
		return &config
	}
	f.log.Info("the config file has changed; keys other than users and presets take effect at the next start")
	config.Users, config.Presets = saved.Users, saved.Presets
	return &config
}

var comments = regexp.MustCompile(`(?m)(^|\s)#.*$`)

// stillListed keeps a typo from locking everyone out, and from saving a user removed in the same edit.
func stillListed(users []User, text []byte) []User {
	text = comments.ReplaceAll(text, nil)
	return slices.DeleteFunc(slices.Clone(users), func(user User) bool {
		return !bytes.Contains(text, []byte(user.PasswordHash)) || !bytes.Contains(text, []byte(user.Name))
	})
}

func read(path string) (text []byte, stamp os.FileInfo, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("read the config file: %w", err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && time.Since(info.ModTime()).Abs() > coarsestStamp {
		stamp = info
	}
	if text, err = io.ReadAll(io.LimitReader(file, maxFileSize+1)); err != nil {
		return nil, nil, fmt.Errorf("read the config file: %w", err)
	}
	if len(text) > maxFileSize {
		return nil, stamp, fmt.Errorf("%s: a config file may hold 1 MiB at most", path)
	}
	return text, stamp, nil
}
