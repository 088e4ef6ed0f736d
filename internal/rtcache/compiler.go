package rtcache

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// ForCompiler returns a folder that depends on a C compiler, calling fill to make it the first time.
func ForCompiler(compiler []string, purpose string, fill func(dir string) error) (string, error) {
	return entry(os.Getenv("GOCACHE"), fill, append(identify(compiler), purpose)...)
}

// Alias returns a path to this program that ends in name and stands for one C compiler alone.
func Alias(cache string, compiler []string, name string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir, err := entry(cache, func(string) error { return nil }, append(identify(compiler), self)...)
	if err != nil {
		return "", err
	}
	// Not part of the entry, since a cache may be restored without its links.
	alias := filepath.Join(dir, name)
	if err := os.Symlink(self, alias); !errors.Is(err, os.ErrExist) {
		return alias, err
	}
	return alias, nil
}

// identify returns a key that changes with a command, and with the programs that it names.
func identify(compiler []string) (key []string) {
	for _, word := range compiler {
		key = append(key, word)
		// A later word is a program too if the first is a wrapper, such as ccache.
		if path, err := exec.LookPath(word); err == nil {
			id, _ := fileID(path) // a program that has gone fails when it is run
			key = append(key, id)
		}
	}
	return key
}
