// Package load type-checks packages from their original source, cgo included,
// and rewrites them in dependency order. It serves list, show, generate and check.
package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/rewrite"
	"github.com/goasan/goasan/rewrite/flow"
)

// Package is a package outside the standard library. One that has tests of its
// own appears once, together with them.
type Package struct {
	*packages.Package
	// IsRoot is set if a pattern matched it.
	IsRoot bool
	// Result is nil if the package is not to be checked.
	Result *rewrite.Result
	// Files are its own source files, as opposed to cgo's.
	Files []File
}

// File is one source file.
type File struct {
	Path   string
	Syntax *ast.File
	Source []byte
	// Rewritten is nil if the file needs no change.
	Rewritten []byte
}

// Request says what to load.
type Request struct {
	Env      gocmd.Env
	Settings settings.Settings
	Flags    []string
	Patterns []string
	Tests    bool
	// RootsOnly leaves the dependencies unwritten; only their facts are worked out.
	RootsOnly bool
}

// Packages returns the packages of the request and their dependencies, each after those it imports.
func Packages(r Request) ([]*Package, error) {
	stdDir := filepath.Join(r.Env.GOROOT, "src") + string(filepath.Separator)
	ambiguous := cFunctions{}
	config := &packages.Config{
		Mode:       packages.LoadAllSyntax | packages.NeedModule | packages.NeedEmbedFiles | packages.NeedForTest | typecheckCgo,
		BuildFlags: append(slices.Clip(r.Flags), "-toolexec="),
		Tests:      r.Tests,
		ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
			if strings.HasPrefix(name, stdDir) {
				return parseDeclarations(fset, name, source)
			}
			file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
			if err == nil {
				ambiguous.rename(file)
			}
			return file, err
		},
	}
	roots, err := packages.Load(config, r.Patterns...)
	if err == nil && ambiguous.find(roots) {
		roots, err = packages.Load(config, r.Patterns...)
	}
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s matched no packages", strings.Join(r.Patterns, " "))
	}
	l := &loader{Request: r, facts: map[string]flow.Facts{}, std: map[string]bool{}}
	var all []*Package
	for p := range packages.Postorder(roots) {
		if l.std[p.PkgPath] = strings.HasPrefix(p.Dir, stdDir); l.std[p.PkgPath] || isTestMain(p) {
			continue
		}
		if err := firstErrors(p); err != nil {
			return nil, err
		}
		loaded := &Package{Package: p, IsRoot: slices.Contains(roots, p)}
		earlier := slices.IndexFunc(all, func(other *Package) bool { return other.PkgPath == p.PkgPath })
		if earlier >= 0 && p.ForTest != p.PkgPath {
			all[earlier].IsRoot = all[earlier].IsRoot || loaded.IsRoot
			continue
		}
		if err := l.rewrite(loaded); err != nil {
			return nil, err
		}
		if earlier >= 0 {
			all[earlier] = loaded
		} else {
			all = append(all, loaded)
		}
	}
	return all, nil
}

func isTestMain(p *packages.Package) bool {
	return p.Name == "main" && strings.HasSuffix(p.ID, ".test")
}

// parseDeclarations drops the function bodies, which no importer needs.
func parseDeclarations(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				fn.Body = nil
			}
		}
	}
	return file, err
}

func firstErrors(p *packages.Package) error {
	var errs []error
	for _, err := range p.Errors[:min(len(p.Errors), 10)] {
		errs = append(errs, errors.New(strings.TrimPrefix(err.Error(), "-: ")))
	}
	return errors.Join(errs...)
}

type loader struct {
	Request
	facts map[string]flow.Facts
	std   map[string]bool
}

func (l *loader) rewrite(p *Package) (err error) {
	input := &rewrite.Input{Fset: p.Fset, Package: flow.Package{
		Types: p.Types, Info: p.TypesInfo, Sizes: p.TypesSizes,
		IsStd:    func(path string) bool { return l.std[path] },
		Imported: func(imported *types.Package) flow.Facts { return l.facts[imported.Path()] },
	}}
	for _, file := range p.Syntax {
		path := p.Fset.File(file.FileStart).Name()
		if !slices.Contains(p.GoFiles, path) {
			input.Generated = append(input.Generated, file)
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if len(source) != p.Fset.File(file.FileStart).Size() {
			return fmt.Errorf("%s changed while it was being read", path)
		}
		restoreNames(file)
		p.Files = append(p.Files, File{Path: path, Syntax: file, Source: source})
		input.Files, input.Sources = append(input.Files, file), append(input.Sources, source)
	}
	if !l.Settings.Checks(p.PkgPath) || p.PkgPath == rtsource.Poisoner {
		return nil
	}
	if input.Assembly, err = gocmd.ReadAssembly(p.OtherFiles); err != nil {
		return err
	}
	if l.RootsOnly && !p.IsRoot {
		l.facts[p.PkgPath] = flow.Analyze(&input.Package, l.Settings.Everything).Facts()
		return nil
	}
	options := l.Settings.Rewrite()
	options.ListSites = true
	if p.Result, err = rewrite.Package(input, options); err != nil {
		return err
	}
	l.facts[p.PkgPath] = p.Result.Facts
	for i, source := range p.Result.Sources {
		p.Files[i].Rewritten = source
	}
	return nil
}
