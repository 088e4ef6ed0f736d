package rtcache

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/goasan/goasan/internal/goobj"
	"github.com/goasan/goasan/internal/rtsource"
)

// FreeConfig returns a -coveragecfg that makes assignments to an array named
// variable cost the inliner nothing, and has no other effect outside package main.
func FreeConfig(variable string) []byte {
	return fmt.Appendf(nil, `{"MetaVar":"-","MetaHash":"%032d","CounterPrefix":"-","PkgIdVar":%q,"CounterMode":"testmain","CounterGranularity":"perblock"}`, 0, variable)
}

// ImportConfig returns the packagefile lines for the runtime, as the tools in
// toolDir compile it. Position-independent archives have the same export data,
// so only the linker needs to ask for them.
func ImportConfig(toolDir string, positionIndependent bool) (string, error) {
	compiler, err := fileID(filepath.Join(toolDir, "compile"))
	if err != nil {
		return "", err
	}
	key := []string{compiler, fmt.Sprint(positionIndependent)}
	for _, name := range []string{"GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140"} {
		key = append(key, os.Getenv(name))
	}
	dir, err := entry(os.Getenv("GOCACHE"), func(dir string) error {
		b := &archiver{toolDir: toolDir, dir: dir, goarch: os.Getenv("GOARCH"), tasks: map[string]func() error{}}
		if positionIndependent {
			b.flags = []string{"-shared"}
		}
		return b.buildAll()
	}, key...)
	if err != nil {
		return "", fmt.Errorf("building goasan's runtime: %w", err)
	}
	archives, err := os.ReadDir(dir)
	var config strings.Builder
	for _, archive := range archives {
		config.WriteString(packageFile(dir, strings.TrimSuffix(archive.Name(), ".a")))
	}
	return config.String(), err
}

func packageFile(dir, pkg string) string {
	return "packagefile " + rtsource.Module + "/" + pkg + "=" + filepath.Join(dir, pkg+".a") + "\n"
}

// archiver runs the compiler itself: a nested go command would see the user's
// module, flags and wrappers.
type archiver struct {
	toolDir, dir, goarch string
	flags                []string
	// tasks build each package once, after those that it imports.
	tasks map[string]func() error
}

func (b *archiver) source(name string) string { return filepath.Join(b.dir, "src", name) }

func (b *archiver) buildAll() error {
	roots, err := b.plan(rtsource.Roots)
	if err != nil {
		return err
	}
	files := maps.Clone(rtsource.Files())
	files["free.json"] = FreeConfig("free")
	for pkg := range b.tasks {
		files["importcfg"] = append(files["importcfg"], packageFile(b.dir, pkg)...)
	}
	if err := rtsource.Extract(b.source(""), files); err != nil {
		return err
	}
	return errors.Join(together(roots), os.RemoveAll(b.source("")))
}

// plan returns the tasks for the packages.
func (b *archiver) plan(packages []string) (tasks []func() error, err error) {
	for _, pkg := range packages {
		if b.tasks[pkg] == nil {
			imports, err := b.imports(pkg)
			if err != nil {
				return nil, err
			}
			before, err := b.plan(imports)
			if err != nil {
				return nil, err
			}
			b.tasks[pkg] = sync.OnceValue(func() error {
				if err := together(before); err != nil {
					return err
				}
				return b.build(pkg)
			})
		}
		tasks = append(tasks, b.tasks[pkg])
	}
	return tasks, nil
}

func (b *archiver) files(pkg, extension string) (names []string) {
	for _, name := range rtsource.In(pkg, extension) {
		if rtsource.MatchesArch(name, b.goarch) {
			names = append(names, name)
		}
	}
	return names
}

func (b *archiver) build(pkg string) error {
	common := slices.Concat(b.flags, []string{"-p", rtsource.Module + "/" + pkg, "-trimpath", b.source("") + "=>" + rtsource.Module})
	assemble := slices.Concat(common, []string{"-I", filepath.Join(os.Getenv("GOROOT"), "pkg", "include")})
	archive, assembly := filepath.Join(b.dir, pkg+".a"), b.files(pkg, ".s")
	compile := slices.Concat(common, []string{"-o", archive, "-pack", "-importcfg", "importcfg"})
	if pkg == "shadow" || pkg == "guard" {
		compile = append(compile, "-coveragecfg", "free.json")
	}
	if assembly == nil {
		return b.run("compile", compile, b.files(pkg, ".go"))
	}
	for _, err := range []error{
		b.run("asm", assemble, []string{"-gensymabis", "-o", pkg + ".abis"}, assembly),
		b.run("asm", assemble, []string{"-o", pkg + ".o"}, assembly),
		b.run("compile", compile, []string{"-symabis", pkg + ".abis"}, b.files(pkg, ".go")),
	} {
		if err != nil {
			return err
		}
	}
	return goobj.AppendMember(archive, b.source(pkg+".o"))
}

func (b *archiver) imports(pkg string) (packages []string, err error) {
	for _, name := range b.files(pkg, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, rtsource.Files()[name], parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		for _, spec := range file.Imports {
			if imported, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), rtsource.Module+"/"); ok {
				packages = append(packages, imported)
			}
		}
	}
	return packages, nil
}

func (b *archiver) run(tool string, args ...[]string) error {
	return runIn(b.source(""), slices.Concat([]string{filepath.Join(b.toolDir, tool)}, slices.Concat(args...)))
}
