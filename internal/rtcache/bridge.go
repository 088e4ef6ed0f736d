package rtcache

import (
	"fmt"
	"os/exec"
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
	path, err := exec.LookPath(compiler[0])
	if err != nil {
		return "", err
	}
	id, err := fileID(path)
	if err != nil {
		return "", err
	}
	const object = "goasan_bridge.o"
	dir, err := entry(func(dir string) error {
		if err := rtsource.Extract(dir, rtsource.BridgeFiles()); err != nil {
			return err
		}
		args := slices.Concat(compiler[1:], rtsource.BridgeFlags, []string{
			"-D" + string(linking), "-fPIC", "-fdebug-prefix-map=" + dir + "=" + rtsource.Module, "-r", "-nostdlib", "-o", object,
		})
		for _, name := range rtsource.In(rtsource.BridgeDir, ".c") {
			args = append(args, "-x", "c", filepath.Base(name)) // the compiler may be the one for C++
		}
		cmd := exec.Command(path, args...)
		cmd.Dir = dir
		return runQuietly(cmd)
	}, append([]string{id, string(linking)}, compiler...)...)
	if err != nil {
		return "", fmt.Errorf("building goasan's C bridge: %w", err)
	}
	return filepath.Join(dir, object), nil
}
