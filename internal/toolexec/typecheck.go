package toolexec

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/rewrite"
	"github.com/goasan/goasan/rewrite/flow"
)

// typeCheck reads the files on the command line against the archives that the compiler would use.
func (in *invocation) typeCheck() (*rewrite.Input, error) {
	input := &rewrite.Input{Fset: token.NewFileSet()}
	for _, name := range in.files() {
		source, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(input.Fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		input.Files, input.Sources = append(input.Files, file), append(input.Sources, source)
	}
	imports, err := readImportConfig(input.Fset, in.args.value("-importcfg"))
	if err != nil {
		return nil, err
	}
	input.Info, input.Sizes = flow.NewInfo(), types.SizesFor("gc", os.Getenv("GOARCH"))
	config := types.Config{Importer: imports, Sizes: input.Sizes, GoVersion: in.args.value("-lang")}
	if input.Types, err = config.Check(in.args.value("-p"), input.Fset, input.Files, input.Info); err != nil {
		return nil, err
	}
	input.IsStd = func(path string) bool { return gocmd.IsStd(os.Getenv("GOROOT"), path) }
	input.Imported = importedFacts()
	if in.args.value("-symabis") != "" {
		input.Assembly, err = gocmd.ReadAssembly(gocmd.FilesIn(sourceDir(input.Fset, input.Files)))
	}
	return input, err
}

// sourceDir returns the package's folder, which cover's copies name in a line directive.
func sourceDir(fset *token.FileSet, files []*ast.File) string {
	for _, file := range files {
		if name := fset.Position(file.Package).Filename; filepath.Base(name) != "covervars.go" {
			return filepath.Dir(name)
		}
	}
	return "."
}

// importer reads export data from the archives that an importcfg file names.
type importer struct {
	fset              *token.FileSet
	archives, renamed map[string]string
	packages          map[string]*types.Package
}

func readImportConfig(fset *token.FileSet, path string) (*importer, error) {
	contents, err := os.ReadFile(path)
	i := &importer{fset, map[string]string{}, map[string]string{}, map[string]*types.Package{}}
	for line := range strings.Lines(string(contents)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch from, to, _ := strings.Cut(rest, "="); verb {
		case "packagefile":
			i.archives[from] = to
		case "importmap":
			i.renamed[from] = to
		}
	}
	return i, err
}

func (i *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if renamed, ok := i.renamed[path]; ok {
		path = renamed
	}
	if pkg := i.packages[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	file, err := os.Open(i.archives[path])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := gcexportdata.NewReader(bufio.NewReader(file)) //nolint:staticcheck // still the reader for the archives of Go 1.26 and 1.27
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, i.fset, i.packages, path)
}

// Facts travel as an exported constant, so they are cached with the package.
// The name differs from one package to the next because of dot imports.
func factsName(pkg *types.Package) string { return "GoasanFacts_" + rtcache.Hash(pkg.Path()) }

func exportFacts(pkg *types.Package, facts flow.Facts) string {
	return fmt.Sprintf("const %s = %q\n", factsName(pkg), facts)
}

func importedFacts() func(*types.Package) flow.Facts {
	known := map[*types.Package]flow.Facts{}
	return func(pkg *types.Package) flow.Facts {
		facts, ok := known[pkg]
		if !ok {
			if c, ok := pkg.Scope().Lookup(factsName(pkg)).(*types.Const); ok {
				facts = flow.ParseFacts(constant.StringVal(c.Val()))
			}
			known[pkg] = facts
		}
		return facts
	}
}
