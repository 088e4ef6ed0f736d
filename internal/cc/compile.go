// Package cc wraps the C compiler: it adds address instrumentation when the go
// command compiles C, and the bridge when the Go linker links a program with C.
package cc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/settings"
)

// instrumentation goes after the user's flags. The checks recover because the
// runtime decides whether to go on. Frame pointers and real calls make stacks walkable.
var instrumentation = []string{
	"-fsanitize=address", "-fsanitize-recover=address", "-fsanitize-address-use-after-scope",
	"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-common", "-fno-lto", "-Wno-error",
}

// Compile runs a C or C++ compiler, with instrumentation if it is compiling a checked package.
func Compile(s settings.Settings, words []string) error {
	pkg := gocmd.CurrentPackage()
	// Preprocessing must see the same macros as compiling.
	compiles := slices.Contains(words, "-c") || slices.Contains(words, "-E")
	if !compiles || pkg == "" || !s.Checks(pkg) || gocmd.IsStd(os.Getenv("GOROOT"), pkg) {
		return gocmd.Become(words, os.Environ())
	}
	checked := slices.Concat(words, instrumentation, uncover(words))
	if !slices.ContainsFunc(words, hasLineTables) {
		checked = append(checked, "-g1")
	}
	checked, err := withLeanChecks(checked, words[len(words)-1])
	if err != nil {
		return err
	}
	return gocmd.Become(checked, os.Environ())
}

// uncover makes a preamble's lines name their source file under -cover, not the
// temporary copy. The go command gives the package's folder as the first -I, and
// has a map for it already under -trimpath.
func uncover(words []string) []string {
	stem, isCovered := strings.CutSuffix(words[len(words)-1], ".cover.cgo2.c")
	include := slices.Index(words, "-I")
	covered, err := filepath.Abs(stem + ".cover.go")
	if !isCovered || include < 0 || err != nil || slices.ContainsFunc(words, func(word string) bool {
		mapping, isMap := strings.CutPrefix(word, "-ffile-prefix-map=")
		from, _, _ := strings.Cut(mapping, "=")
		return isMap && strings.HasPrefix(words[include+1], from)
	}) {
		return nil
	}
	return []string{"-fdebug-prefix-map=" + covered + "=" + filepath.Join(words[include+1], filepath.Base(stem)+".go")}
}

func hasLineTables(flag string) bool {
	return strings.HasPrefix(flag, "-g") && flag != "-g0" && !strings.HasPrefix(flag, "-gno-")
}
