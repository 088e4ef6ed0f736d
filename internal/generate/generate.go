// Package generate writes checked copies of a module's packages, with the
// runtime and an overlay file, so that the plain go command can build them.
package generate

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/generate/fresh"
	"github.com/goasan/goasan/internal/load"
	"github.com/goasan/goasan/internal/readable"
	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/internal/stdpatch"
)

// The parts of the output folder.
const (
	OverlayFile = "overlay.json"
	runtimeDir  = "runtime"
	stdDir      = "std"
	sourceDir   = "src"     // replacements for files that the overlay can reach
	modulesDir  = "modules" // copies of modules from the module cache, which it cannot
)

type generator struct {
	load.Request
	out      string
	files    map[string][]byte // by slash-separated path in out
	overlay  map[string]string
	snapshot fresh.Snapshot
	// mainModules maps the path of each go.mod to its module, and copied each copied module to its folder.
	mainModules, copied map[string]string
}

// Run generates into the folder out, or into .goasan beside go.mod if that is "".
// It returns the path of the overlay file.
func Run(r load.Request, out string) (overlay string, err error) {
	if r.Env.GOMOD == "" || r.Env.GOMOD == os.DevNull {
		return "", errors.New("goasan generate must be run inside a module")
	}
	if isInside(r.Env.GOROOT, r.Env.GOMODCACHE) {
		return "", fmt.Errorf("the Go toolchain in use lives in the module cache (%s), which an overlay cannot change; install it elsewhere, or use goasan test", r.Env.GOROOT)
	}
	if out == "" {
		out = filepath.Join(filepath.Dir(r.Env.GOMOD), ".goasan")
	}
	if out, err = filepath.Abs(out); err != nil {
		return "", err
	}
	g := &generator{
		Request: r, out: out, files: map[string][]byte{}, overlay: map[string]string{}, mainModules: map[string]string{}, copied: map[string]string{},
		snapshot: fresh.Snapshot{GoVersion: strings.Fields(r.Env.GOVERSION)[0], Output: out, Sums: map[string]string{}},
	}
	if err := g.generate(); err != nil {
		return "", err
	}
	return filepath.Join(out, OverlayFile), writeFolder(out, g.files)
}

func isInside(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (g *generator) generate() error {
	packages, err := load.Packages(g.Request)
	if err != nil {
		return err
	}
	for _, p := range packages {
		if err := g.addPackage(p); err != nil {
			return err
		}
	}
	if err := errors.Join(g.addStandardLibrary(), g.addModuleFiles()); err != nil {
		return err
	}
	g.addRuntime()
	if err := g.addFreshnessCheck(); err != nil {
		return err
	}
	// With a go.mod of its own the folder is no part of the module, whatever its name.
	g.files["go.mod"], g.files[".gitignore"] = []byte("module "+rtsource.Module+"/output\n"), []byte("*\n")
	overlay, err := json.MarshalIndent(struct{ Replace map[string]string }{g.overlay}, "", "\t")
	g.files[OverlayFile] = append(overlay, '\n')
	return err
}

// replace makes the go command see contents at original, keeping them at name in the output.
func (g *generator) replace(original, name string, contents []byte) {
	g.files[name], g.overlay[original] = contents, filepath.Join(g.out, name)
}

func (g *generator) addPackage(p *load.Package) error {
	switch {
	case p.Module == nil:
		return fmt.Errorf("package %s is not in a module", p.PkgPath)
	case p.Module.Dir == "":
		return errors.New("an overlay cannot add goasan's runtime to a vendor folder; pass -mod=mod here and to go test, or use goasan test")
	case p.Module.Main:
		g.mainModules[p.Module.GoMod] = p.Module.Path
	}
	changed, err := g.changedFiles(p)
	if err != nil {
		return err
	}
	if isInside(p.Dir, g.Env.GOMODCACHE) {
		return g.copyPackage(p, changed)
	}
	if !slices.Contains(g.snapshot.Roots, p.Module.Dir) {
		g.snapshot.Roots = append(g.snapshot.Roots, p.Module.Dir)
	}
	for _, file := range p.Files {
		g.watch(file.Path, file.Source)
	}
	for name, contents := range changed {
		g.replace(filepath.Join(p.Dir, name), path.Join(sourceDir, strings.TrimSuffix(p.PkgPath, "_test"), name), contents)
	}
	return nil
}

// changedFiles returns the new and rewritten files of p, by base name.
func (g *generator) changedFiles(p *load.Package) (map[string][]byte, error) {
	if p.PkgPath == rtsource.Poisoner {
		files := rtsource.CheckedPoisoner()
		files["plain.go"] = []byte("package poisoner\n")
		var err error
		files["checked.go"], err = format.Source(files["checked.go"])
		return files, err
	}
	files := map[string][]byte{}
	support := []byte("package " + p.Name + "\n")
	if p.Result != nil {
		support = p.Result.Support
	}
	imports := fmt.Sprintf("\nimport _ %q\n", freshPackage)
	if len(p.Syntax) > len(p.Files) { // the others are cgo's
		imports += fmt.Sprintf("import _ %q\n", rtsource.Module+"/"+rtsource.BridgeDir)
	}
	name := "goasan_support.go"
	if !slices.ContainsFunc(p.Files, func(f load.File) bool { return !strings.HasSuffix(f.Path, "_test.go") }) {
		name = "goasan_support_" + p.Name + "_test.go"
	}
	var err error
	if files[name], err = format.Source([]byte(strings.Replace(string(support), "\n", "\n"+imports, 1))); err != nil {
		return nil, err
	}
	isOld := version.Compare("go"+p.Module.GoVersion, "go1.21") < 0
	for _, file := range p.Files {
		if file.Rewritten != nil {
			if files[filepath.Base(file.Path)], err = readable.Format(file.Path, file.Rewritten, isOld); err != nil {
				return nil, err
			}
		}
	}
	for _, ignored := range p.IgnoredFiles {
		if filepath.Ext(ignored) == ".go" && p.Result != nil {
			if files[filepath.Base(ignored)], err = g.blockIgnoredFile(ignored); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (g *generator) addStandardLibrary() error {
	for _, pkg := range stdpatch.Packages() {
		dir := filepath.Join(g.Env.GOROOT, "src", pkg)
		files, err := stdpatch.Apply(pkg, dir, g.Env.GOARCH)
		if err != nil {
			return err
		}
		if guard := stdGuards[pkg]; guard != "" {
			files["goasan_overlay.go"] = []byte(guard)
		}
		for name, contents := range files {
			// The suffix keeps formatters away: these files keep the lines of their originals.
			g.replace(filepath.Join(dir, name), path.Join(stdDir, pkg, name+".patched"), contents)
		}
	}
	return nil
}

func (g *generator) addRuntime() {
	files := maps.Clone(rtsource.Files())
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return path.Dir(name) == "poisoner" })
	// The go command accepts only some of rtsource.BridgeFlags in a source file.
	files[rtsource.BridgeDir+"/cgo.go"] = []byte("// Package c links the C half of the bridge.\npackage c\n\n" +
		"// #cgo CFLAGS: -fno-omit-frame-pointer -fasynchronous-unwind-tables\n// #cgo LDFLAGS: -ldl -lpthread\nimport \"C\"\n")
	for name, contents := range files {
		if path.Ext(name) == ".go" {
			// The imports have new paths, and so a new order.
			contents, _ = format.Source(append([]byte(runtimeLanguage), contents...))
		}
		g.files[path.Join(runtimeDir, name)] = contents
	}
	g.files[runtimeDir+"/go.mod"] = []byte("module " + rtsource.Module + "\n")
}

// A dependency may not ask for a newer Go than its user does, so the runtime's files ask one by one.
const runtimeLanguage = "//go:build go1.26\n\n"
