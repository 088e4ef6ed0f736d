package generate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/atomicfile"
)

// The manifest lists the files that goasan wrote, the only ones that it replaces or removes.
const (
	manifestFile   = "manifest.txt"
	manifestHeader = "goasan manifest 1"
)

// writeFolder brings dir up to date. The overlay goes first and comes back last,
// so output that was interrupted cannot be used.
func writeFolder(dir string, files map[string][]byte) error {
	previous, err := readManifest(dir)
	if err != nil {
		return err
	}
	var changed []string
	for _, name := range sortedKeys(files) {
		existing, err := os.ReadFile(filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrNotExist) && !previous[name] {
			return fmt.Errorf("%s exists and was not written by goasan; move it, or choose another folder with -o", filepath.Join(dir, name))
		}
		if name != OverlayFile && (err != nil || !bytes.Equal(existing, files[name])) {
			changed = append(changed, name)
		}
	}
	if err := writeManifest(dir, slices.Concat(sortedKeys(previous), sortedKeys(files))); err != nil {
		return err
	}
	for name := range previous {
		if _, kept := files[name]; !kept || name == OverlayFile {
			if err := removeWithEmptyParents(dir, name); err != nil {
				return err
			}
		}
	}
	for _, name := range append(changed, OverlayFile) {
		if err := atomicfile.Write(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return writeManifest(dir, sortedKeys(files))
}

func readManifest(dir string) (map[string]bool, error) {
	contents, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		// The folder is about to be hidden from git and from the go command.
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return nil, fmt.Errorf("%s holds files that goasan did not write; choose an empty folder with -o", dir)
		}
		return nil, nil
	}
	lines := strings.Split(strings.TrimSpace(string(contents)), "\n")
	if err != nil || lines[0] != manifestHeader || slices.ContainsFunc(lines[1:], func(name string) bool { return !filepath.IsLocal(name) }) {
		return nil, errors.Join(err, fmt.Errorf("%s is not a manifest that this goasan wrote; remove the folder and try again", filepath.Join(dir, manifestFile)))
	}
	names := map[string]bool{}
	for _, name := range lines[1:] {
		names[name] = true
	}
	return names, nil
}

func writeManifest(dir string, names []string) error {
	return atomicfile.Write(filepath.Join(dir, manifestFile), []byte(manifestHeader+"\n"+strings.Join(names, "\n")+"\n"))
}

func removeWithEmptyParents(dir, name string) error {
	if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for parent := filepath.Dir(name); parent != "." && os.Remove(filepath.Join(dir, parent)) == nil; {
		parent = filepath.Dir(parent)
	}
	return nil
}
