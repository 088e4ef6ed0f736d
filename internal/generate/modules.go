package generate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/goasan/goasan/internal/load"
	"github.com/goasan/goasan/internal/rtsource"
)

// copyPackage puts a package from the module cache, with its changed files, into a copy of its module.
func (g *generator) copyPackage(p *load.Package, changed map[string][]byte) error {
	root := path.Join(modulesDir, p.Module.Path+"@"+p.Module.Version)
	if g.copied[p.Module.Path] == "" {
		goMod, err := os.ReadFile(p.Module.GoMod)
		if err != nil {
			return err
		}
		g.copied[p.Module.Path], g.files[root+"/go.mod"] = filepath.Join(g.out, root), goMod
	}
	place := func(original string) string {
		relative, _ := filepath.Rel(p.Module.Dir, original) // both are absolute
		return path.Join(root, filepath.ToSlash(relative))
	}
	originals := slices.Concat(p.GoFiles, p.OtherFiles, p.EmbedFiles)
	if len(p.OtherFiles) > 0 || len(p.Syntax) > len(p.Files) {
		// C and assembly may include, and link with, files anywhere in the module.
		if err := filepath.WalkDir(p.Module.Dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "testdata" {
				return filepath.SkipDir
			}
			if err == nil && entry.Type().IsRegular() && filepath.Ext(name) != ".go" {
				originals = append(originals, name)
			}
			return err
		}); err != nil {
			return err
		}
	}
	for _, original := range originals {
		if g.files[place(original)] == nil {
			var err error
			if g.files[place(original)], err = os.ReadFile(original); err != nil {
				return err
			}
		}
	}
	for name, contents := range changed {
		g.files[place(filepath.Join(p.Dir, name))] = contents
	}
	return nil
}

// addModuleFiles overlays each go.mod with one that selects the runtime and the copies.
func (g *generator) addModuleFiles() error {
	for goMod, module := range g.mainModules {
		original, err := os.ReadFile(goMod)
		if err != nil {
			return err
		}
		g.watch(goMod, original)
		file, err := modfile.Parse(goMod, original, nil)
		if err != nil {
			return err
		}
		err = errors.Join(file.AddRequire(rtsource.Module, "v0.0.0"), file.AddReplace(rtsource.Module, "", filepath.Join(g.out, runtimeDir), ""))
		for _, copied := range sortedKeys(g.copied) {
			err = errors.Join(err, file.AddReplace(copied, "", g.copied[copied], ""))
		}
		if err != nil {
			return err
		}
		file.Cleanup()
		g.replace(goMod, path.Join(sourceDir, module, "go.mod.overlay"), modfile.Format(file.Syntax))
	}
	return nil
}
