// Package rtcache compiles the embedded runtime, once for each goasan and
// toolchain, and keeps the results in a folder inside Go's build cache.
package rtcache

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// SelfID identifies this build of goasan, and so its rewriter and runtime.
var SelfID = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := elf.Open(path)
	if err != nil {
		return "", fmt.Errorf("goasan runs only on Linux: %w", err)
	}
	defer file.Close()
	note := file.Section(".note.go.buildid")
	if note == nil {
		return "", errors.New("this goasan was linked without a build ID, which it needs to key the build cache")
	}
	id, err := note.Data()
	return Hash(string(id)), err
})

// Hash returns a short digest of the parts.
func Hash(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// fileID changes whenever the file is replaced.
func fileID(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), nil
}

const keepUnused = 5 * 24 * time.Hour

// entry returns the folder for a key, calling fill to make it the first time.
// A folder appears whole or not at all, so builds may share the cache.
func entry(cache string, fill func(dir string) error, key ...string) (string, error) {
	self, err := SelfID()
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(cache) {
		return "", errors.New("goasan needs Go's build cache, but GOCACHE is not an absolute path")
	}
	root := filepath.Join(cache, "goasan")
	dir := filepath.Join(root, Hash(append(key, self)...))
	if info, err := os.Stat(dir); err == nil {
		if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
			_ = os.Chtimes(dir, now, now) // only delays trimming
		}
		return dir, nil
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return "", err
	}
	trim(root)
	work, err := os.MkdirTemp(root, "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := errors.Join(fill(work), os.Chmod(work, 0o755)); err != nil {
		return "", err
	}
	if err := os.Rename(work, dir); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return dir, nil
}

// trim removes the entries that no build has used for days. It may fail harmlessly.
func trim(root string) {
	entries, _ := os.ReadDir(root)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > keepUnused {
			doomed := filepath.Join(root, "unused-"+e.Name())
			_ = os.Rename(filepath.Join(root, e.Name()), doomed)
			_ = os.RemoveAll(doomed)
		}
	}
}
