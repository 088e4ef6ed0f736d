package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/result"
	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/rewrite/flow"
)

// target is a package as go list describes it.
type target struct {
	ImportPath, Dir                            string
	Standard, DepOnly                          bool
	GoFiles, TestGoFiles, XTestGoFiles, SFiles []string
	Imports, TestImports, XTestImports         []string

	usesUnsafe bool
	// reaches lists the packages with unsafe code that its tests link.
	reaches []*target
}

func (t *target) hasTests() bool { return len(t.TestGoFiles)+len(t.XTestGoFiles) > 0 }

// isLinked reports whether t is part of one of the test binaries.
func isLinked(t *target, tested []*target) bool {
	return slices.ContainsFunc(tested, func(other *target) bool { return slices.Contains(other.reaches, t) })
}

// discover returns the matching packages that use unsafe code or reach some,
// and what is linked with them but cannot be checked. It type-checks nothing.
func discover(c Config) (targets []*target, unchecked []result.Unchecked, err error) {
	all := map[string]*target{}
	roots, err := list(c, all, c.Args.Packages)
	if err != nil {
		return nil, nil, err
	}
	if len(roots) == 0 {
		return nil, nil, fmt.Errorf("%s matched no packages", strings.Join(c.Args.Packages, " "))
	}
	var testOnly []string
	for _, root := range roots {
		for _, path := range slices.Concat(root.TestImports, root.XTestImports) {
			if all[path] == nil && !gocmd.IsStd(c.Env.GOROOT, path) && !slices.Contains(testOnly, path) {
				testOnly = append(testOnly, path)
			}
		}
	}
	if testOnly != nil {
		if _, err := list(c, all, testOnly); err != nil {
			return nil, nil, err
		}
	}
	linked := map[*target]bool{}
	for _, root := range roots {
		inTests := slices.Concat(root.TestImports, root.XTestImports)
		closure := map[*target]bool{}
		visit(all, closure, append(inTests, root.ImportPath))
		for dependency := range closure {
			if dependency.usesUnsafe {
				root.reaches = append(root.reaches, dependency)
			}
		}
		if root.reaches != nil || usesUnsafe(root.Dir, inTests, slices.Concat(root.TestGoFiles, root.XTestGoFiles)) {
			if root.usesUnsafe || root.hasTests() {
				targets = append(targets, root)
			}
			visit(all, linked, append(inTests, root.ImportPath))
		}
	}
	for t := range linked {
		if !c.Settings.Checks(t.ImportPath) {
			unchecked = append(unchecked, result.Unchecked{Package: t.ImportPath, Reason: "excluded by -include or -exclude"})
		} else if t.SFiles != nil {
			unchecked = append(unchecked, result.Unchecked{Package: t.ImportPath, Where: strings.Join(t.SFiles, ", "), Reason: "assembly"})
		}
	}
	slices.SortFunc(unchecked, func(a, b result.Unchecked) int { return strings.Compare(a.Package, b.Package) })
	slices.SortFunc(targets, func(a, b *target) int { return strings.Compare(a.ImportPath, b.ImportPath) })
	return targets, unchecked, nil
}

func visit(all map[string]*target, seen map[*target]bool, paths []string) {
	for _, path := range paths {
		if t := all[path]; t != nil && !t.Standard && !seen[t] {
			seen[t] = true
			visit(all, seen, t.Imports)
		}
	}
}

// list adds the packages that match, and their dependencies, to all.
func list(c Config, all map[string]*target, patterns []string) (matched []*target, err error) {
	const fields = "ImportPath,Dir,Standard,DepOnly,GoFiles,TestGoFiles,XTestGoFiles,SFiles,Imports,TestImports,XTestImports"
	out, err := gocmd.Output(exec.Command("go", slices.Concat([]string{"list", "-deps", "-json=" + fields}, c.Args.LoadFlags(), []string{"--"}, patterns)...))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); ; {
		t := new(target)
		if err := decoder.Decode(t); errors.Is(err, io.EOF) {
			return matched, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		if all[t.ImportPath] == nil {
			t.usesUnsafe = !t.Standard && usesUnsafe(t.Dir, t.Imports, t.GoFiles)
			all[t.ImportPath] = t
		}
		if !t.DepOnly && !t.Standard {
			matched = append(matched, t)
		}
	}
}

var mapsOrReflects = regexp.MustCompile(`\b(Mmap|Mremap|UnsafePointer|NewAt|SliceAt)`)

// usesUnsafe errs on the side of yes: that only runs a few more tests.
func usesUnsafe(dir string, imports, files []string) bool {
	if slices.ContainsFunc(imports, func(path string) bool { return path == "unsafe" || path == "C" || path == rtsource.Poisoner }) {
		return true
	}
	if !slices.ContainsFunc(imports, func(path string) bool { return flow.IsSyscallPackage(path) || path == "reflect" }) {
		return false
	}
	return slices.ContainsFunc(files, func(name string) bool {
		source, err := os.ReadFile(filepath.Join(dir, name))
		return err != nil || mapsOrReflects.Match(source)
	})
}
