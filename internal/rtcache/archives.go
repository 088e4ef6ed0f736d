package rtcache

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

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
	dir, err := entry(func(dir string) error {
		b := &archiver{toolDir: toolDir, dir: dir, goarch: os.Getenv("GOARCH")}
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
	built                []string
}

func (b *archiver) source(name string) string { return filepath.Join(b.dir, "src", name) }

func (b *archiver) buildAll() error {
	if err := rtsource.Extract(b.source(""), rtsource.Files()); err != nil {
		return err
	}
	if err := os.WriteFile(b.source("free.json"), FreeConfig("free"), 0o666); err != nil {
		return err
	}
	for _, pkg := range rtsource.Roots {
		if err := b.build(pkg); err != nil {
			return err
		}
	}
	return os.RemoveAll(b.source(""))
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
	if slices.Contains(b.built, pkg) {
		return nil
	}
	if err := b.buildImports(pkg); err != nil {
		return err
	}
	config := ""
	for _, done := range b.built {
		config += packageFile(b.dir, done)
	}
	b.built = append(b.built, pkg)
	if err := os.WriteFile(b.source("importcfg"), []byte(config), 0o666); err != nil {
		return err
	}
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
		b.run("asm", assemble, []string{"-gensymabis", "-o", "symabis"}, assembly),
		b.run("asm", assemble, []string{"-o", "asm.o"}, assembly),
		b.run("compile", compile, []string{"-symabis", "symabis"}, b.files(pkg, ".go")),
	} {
		if err != nil {
			return err
		}
	}
	return goobj.AppendMember(archive, b.source("asm.o"))
}

func (b *archiver) buildImports(pkg string) error {
	for _, name := range b.files(pkg, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, rtsource.Files()[name], parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), rtsource.Module+"/"); ok {
				if err := b.build(imported); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (b *archiver) run(tool string, args ...[]string) error {
	cmd := exec.Command(filepath.Join(b.toolDir, tool), slices.Concat(args...)...)
	cmd.Dir = b.source("")
	return runQuietly(cmd)
}

func runQuietly(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}
