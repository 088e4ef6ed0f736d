// Package rtsource presents the embedded runtime as a module of its own. Its
// path differs from goasan's, so it never collides with a user's imports.
package rtsource

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/goasan/goasan"
)

const (
	// Module is the import path prefix of the runtime in a checked program.
	Module = "goasan.invalid"
	// Poisoner is the public package whose calls come alive in a checked build.
	Poisoner = self + "/poisoner"

	self = "github.com/goasan/goasan"
)

// Files returns the runtime's sources by their path in Module.
var Files = sync.OnceValue(func() map[string][]byte {
	files := map[string][]byte{}
	// Reading an embedded tree cannot fail.
	_ = fs.WalkDir(goasan.Runtime, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") || strings.Contains(name, "/rttest/") {
			return nil
		}
		source, _ := goasan.Runtime.ReadFile(name)
		source = bytes.ReplaceAll(source, []byte(`"`+self+`/internal/rt/`), []byte(`"`+Module+`/`))
		files[strings.TrimPrefix(name, "internal/rt/")] = bytes.ReplaceAll(source, []byte(`"`+self+`/`), []byte(`"`+Module+`/`))
		return nil
	})
	return files
})

// In returns the sorted paths of the files directly in dir that have the extension.
func In(dir, extension string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(Files())) {
		if path.Dir(name) == dir && path.Ext(name) == extension {
			names = append(names, name)
		}
	}
	return names
}

// MatchesArch reports whether a file's name lets it be built for goarch.
func MatchesArch(name, goarch string) bool {
	name = strings.TrimSuffix(name, path.Ext(name))
	return strings.HasSuffix(name, "_"+goarch) || !strings.HasSuffix(name, "_amd64") && !strings.HasSuffix(name, "_arm64")
}

// CheckedPoisoner returns the files of package poisoner in a checked build, by base name.
func CheckedPoisoner() map[string][]byte {
	return map[string][]byte{
		"poisoner.go": Files()["poisoner/poisoner.go"],
		"checked.go":  bytes.TrimPrefix(Files()["poisoner/checked.go"], []byte("//go:build goasan_hooks\n")),
	}
}

// Roots are the packages that rewritten code imports.
var Roots = []string{"boot", "armed", "guard"}

// BridgeDir holds the C half of the bridge.
const BridgeDir = "cbridge/c"

// BridgeFlags are what the C half must be compiled with: its frames have to be
// walkable, exceptions have to pass through them, and its loops must not become
// calls of the functions that it stands in for.
var BridgeFlags = []string{"-O2", "-g", "-fno-builtin", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-funwind-tables"}

// BridgeFiles returns the C half of the bridge, by base name.
func BridgeFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, name := range slices.Concat(In(BridgeDir, ".c"), In(BridgeDir, ".h")) {
		files[path.Base(name)] = Files()[name]
	}
	return files
}

// Extract writes files below dir.
func Extract(dir string, files map[string][]byte) error {
	for name, contents := range files {
		target := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(target, contents, 0o666); err != nil {
			return err
		}
	}
	return nil
}
