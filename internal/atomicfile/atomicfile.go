// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, making its folder if need be. Anything but a
// regular file, such as /dev/stdout or a link, is written through instead.
func Write(path string, contents []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, contents, fs.ModePerm)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".partial-%d", os.Getpid()))
	if err := os.WriteFile(partial, contents, 0o666); err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, errors.Unwrap(err)), os.RemoveAll(partial))
	}
	return os.Rename(partial, path)
}
