package generate

import (
	_ "embed" // for the source of package fresh
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/generate/fresh"
	"github.com/goasan/goasan/internal/rtsource"
)

// Generated output can go stale, or be used in a way that bypasses it. Each
// guard here turns one such way from a silent pass into a failure with its cause.

//go:embed fresh/fresh.go
var freshSource []byte

const freshPackage = rtsource.Module + "/fresh"

// The watched files are embedded under other names, which the overlay maps to
// the live files. An edit then changes the test binary, and so misses the test cache.
const freshInit = `package fresh

import (
	"embed"
	"os"
	"runtime"

	_ "goasan.invalid/boot"
	"goasan.invalid/host"
)

//go:embed live
var live embed.FS

func init() {
	problem := snapshot.Problem(runtime.Version(), func(path string) []byte {
		contents, _ := live.ReadFile("live/" + Sum([]byte(path)))
		return contents
	})
	if host.Go.Getenv == nil {
		problem = "it was generated for another Go installation, or the overlay is not in use"
	}
	if problem != "" {
		os.Stderr.WriteString("goasan: the generated code is out of date: " + problem + "; run goasan generate again\n")
		os.Exit(2)
	}
}

var snapshot = %#v
`

func (g *generator) watch(path string, contents []byte) {
	g.snapshot.Sums[path] = fresh.Sum(contents)
	g.overlay[filepath.Join(g.out, runtimeDir, "fresh", "live", fresh.Sum([]byte(path)))] = path
}

func (g *generator) addFreshnessCheck() error {
	for _, root := range g.snapshot.Roots {
		for _, path := range fresh.GoFiles(root, g.out) {
			g.snapshot.Sums[path] += ""
		}
	}
	source, err := format.Source([]byte(runtimeLanguage + strings.Replace(fmt.Sprintf(freshInit, g.snapshot), "= fresh.", "= ", 1)))
	g.files[runtimeDir+"/fresh/init.go"], g.files[runtimeDir+"/fresh/fresh.go"] = source, append([]byte(runtimeLanguage), freshSource...)
	g.files[runtimeDir+"/fresh/live/README"] = []byte("The overlay puts the watched source files here.\n")
	// Instrumenting goasan's runtime would break it.
	g.files[runtimeDir+"/fresh/sanitizers.go"] = []byte("//go:build race || asan || msan\n\npackage fresh\n\nvar _ = goasan_generate_cannot_be_combined_with_race_asan_or_msan\n")
	return err
}

// stdGuards are added to the patched packages of the standard library.
var stdGuards = map[string]string{
	"runtime": `package runtime

func init() {
	if goasanHooks.Start == nil {
		print("goasan: the overlay does not cover this program: it is new, or was copied from where goasan generate ran; run that again\n")
		exit(2)
	}
}
`,
	"testing": `package testing

import "os"

func init() {
	goasanBeforeTests = func() {
		if CoverMode() != "" {
			os.Stderr.WriteString("goasan: -cover reads the original files, not the overlay, so nothing would be checked; use goasan test -cover\n")
			os.Exit(2)
		}
	}
}
`,
}

// blockIgnoredFile replaces a file that the build tags left out with one that
// does not compile, so that other tags cannot bring in unchecked code.
func (g *generator) blockIgnoredFile(path string) ([]byte, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, source, parser.PackageClauseOnly)
	if err != nil {
		return source, nil //nolint:nilerr // it does not compile as it is
	}
	header := source[:fset.Position(file.Name.End()).Offset]
	return format.Source(fmt.Appendf(slices.Clone(header), "\n\nvar _ = run_goasan_generate_with_the_build_tags_that_select_this_file\n"))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
