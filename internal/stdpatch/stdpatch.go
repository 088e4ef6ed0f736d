// Package stdpatch adapts three packages of the standard library to goasan. It
// is the only code that depends on their internals: it checks the shape of each
// place before changing it, and refuses a toolchain in which one differs.
package stdpatch

import (
	"bytes"
	"embed"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/rtsource"
)

//go:embed hooks
var hooks embed.FS

// Packages lists the packages that Apply changes.
func Packages() []string { return slices.Sorted(maps.Keys(edits)) }

// Supports returns an error unless goasan works with this toolchain and target.
func Supports(goVersion, goos, goarch string) error {
	if goos != "linux" || goarch != "amd64" && goarch != "arm64" {
		return fmt.Errorf("%s/%s is not supported: goasan checks programs for linux/amd64 and linux/arm64", goos, goarch)
	}
	if lang := version.Lang(strings.Fields(goVersion + " ?")[0]); lang != "go1.26" && lang != "go1.27" {
		return fmt.Errorf("%s is not supported: this goasan works with Go 1.26 and 1.27", goVersion)
	}
	return nil
}

// Apply returns the files to add to the package in dir, or to use in place of
// its own, by base name. Edited files keep their line numbers.
func Apply(importPath, dir, goarch string) (map[string][]byte, error) {
	files, err := addedFiles(importPath, goarch)
	if err != nil {
		return nil, err
	}
	for _, e := range edits[importPath] {
		source, ok := files[e.file]
		if !ok {
			if source, err = os.ReadFile(filepath.Join(dir, e.file)); err != nil {
				return nil, err
			}
		}
		if n := len(e.pattern.FindAllIndex(source, -1)); n == 0 || e.matches != 0 && n != e.matches {
			return nil, fmt.Errorf("this Go toolchain is not supported: its %s/%s has %d places like %q", importPath, e.file, n, e.pattern)
		}
		files[e.file] = e.pattern.ReplaceAll(source, []byte(e.with))
	}
	return files, nil
}

func addedFiles(importPath, goarch string) (map[string][]byte, error) {
	files := map[string][]byte{}
	names, err := fs.Glob(hooks, path.Join("hooks", importPath, "*.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		source, err := hooks.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if rtsource.MatchesArch(name, goarch) {
			files[path.Base(name)] = bytes.TrimPrefix(source, []byte("//go:build goasan_hooks\n"))
		}
	}
	if importPath == "runtime" {
		files["goasan_abi.go"] = bytes.Replace(rtsource.Files()["host/abi.go"], []byte("package host"), []byte("package runtime"), 1)
	}
	return files, nil
}
