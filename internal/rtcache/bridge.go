package rtcache

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/goasan/goasan/internal/rtsource"
)

// Linking is how the C bridge reaches libc; its value is the macro that selects it.
type Linking string

// The ways of linking.
const (
	Dynamic Linking = "GOASAN_DYNAMIC"
	Static  Linking = "GOASAN_STATIC"
	Library Linking = "GOASAN_LIBRARY"
)

// Bridge returns the path of the C bridge as one object file, built by compiler.
func Bridge(compiler []string, linking Linking) (string, error) {
	const object = "goasan_bridge.o"
	dir, err := ForCompiler(compiler, string(linking), func(dir string) error {
		if err := rtsource.Extract(dir, rtsource.BridgeFiles()); err != nil {
			return err
		}
		compile := slices.Concat(compiler, rtsource.BridgeFlags, []string{
			"-D" + string(linking), "-fPIC", "-fdebug-prefix-map=" + dir + "=" + rtsource.Module,
			"-c", "-x", "c", // the compiler may be the one for C++
		})
		link := slices.Concat(compiler, []string{"-r", "-nostdlib", "-o", object})
		var tasks []func() error
		for _, path := range rtsource.In(rtsource.BridgeDir, ".c") {
			name := filepath.Base(path)
			link = append(link, name+".o")
			tasks = append(tasks, func() error { return runIn(dir, slices.Concat(compile, []string{name, "-o", name + ".o"})) })
		}
		if err := together(tasks); err != nil {
			return err
		}
		return runIn(dir, link)
	})
	if err != nil {
		return "", fmt.Errorf("building goasan's C bridge: %w", err)
	}
	return filepath.Join(dir, object), nil
}
