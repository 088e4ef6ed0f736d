package cc

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtcache"
)

//go:embed checks.h
var checksHeader []byte

// StepCommand is the first argument with which gcc calls goasan for each step of a compilation.
const StepCommand = "cc-step"

// withLeanChecks makes a compilation use goasan's inline checks in place of the
// compiler's, where that is possible: for optimized C, with gcc on amd64.
func withLeanChecks(words []string, source string) ([]string, error) {
	self, err := os.Executable()
	// gcc splits its -wrapper at commas.
	if err != nil || filepath.Ext(source) != ".c" || isQuery(filepath.Base(source)) || !optimizes(words) || strings.Contains(self, ",") {
		return words, err
	}
	compiler := words[:max(1, slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }))]
	const name = "goasan_checks.h"
	dir, err := rtcache.ForCompiler(compiler, name, func(dir string) error {
		header := filepath.Join(dir, name)
		if err := os.WriteFile(header, checksHeader, 0o666); err != nil || callsDirectly(compiler, header) {
			return err
		}
		return os.Remove(header)
	})
	if _, missing := os.Stat(filepath.Join(dir, name)); err != nil || missing != nil {
		return words, err
	}
	// Under -pipe the assembler would not be wrapped.
	words = slices.DeleteFunc(words, func(word string) bool { return word == "-pipe" })
	return slices.Concat(words, throughCalls(filepath.Join(dir, name)), []string{"-wrapper", self + "," + StepCommand}), nil
}

// isQuery reports whether a file is compiled only for cgo to learn types, constants or imports from.
func isQuery(name string) bool {
	return strings.HasPrefix(name, "cgo-gcc-input-") || name == "_cgo_main.c"
}

func throughCalls(header string) []string {
	return []string{"--param=asan-instrumentation-with-call-threshold=0", "-include", header}
}

func optimizes(words []string) bool {
	for _, word := range slices.Backward(words) {
		if strings.HasPrefix(word, "-O") {
			return word != "-O0"
		}
	}
	return false
}

// callsDirectly tries whether the compiler takes the header's functions for the ones it calls.
func callsDirectly(compiler []string, header string) bool {
	cmd := exec.Command(compiler[0], slices.Concat(compiler[1:], instrumentation, throughCalls(header), []string{"-O2", "-fPIC", "-S", "-o", "-", "-x", "c", "-"})...)
	cmd.Stdin = strings.NewReader("int load(int *p) { return *p; }\n")
	assembly, err := cmd.Output()
	return err == nil && strings.Contains(string(assembly), "\tcall\t__asan_load4_noabort\n")
}

// Step runs one of gcc's programs. The assembler gets its input with the checks inlined.
func Step(words []string) error {
	input := words[len(words)-1]
	if name := filepath.Base(words[0]); (name == "as" || strings.HasSuffix(name, "-as")) && filepath.Ext(input) == ".s" {
		assembly, err := os.ReadFile(input)
		if err != nil {
			return err
		}
		if err := os.WriteFile(input, inlineChecks(assembly), 0o666); err != nil {
			return err
		}
	}
	return gocmd.Become(words, os.Environ())
}
