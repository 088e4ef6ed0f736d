package gocmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/internal/settings"
)

// CompilerName is the name under which goasan acts as the C and the C++ compiler.
const CompilerName = "goasan-cc"

// wrapCompilers returns the variables that put goasan into CC and CXX, since C is compiled
// without -toolexec. A checked program takes it out of its environment again.
func wrapCompilers(env Env, s settings.Settings) ([]string, error) {
	variables := []string{"GOASAN_WRAPPED=1"}
	for name, compiler := range map[string]string{"CC": env.CC, "CXX": env.CXX} {
		words, err := SplitWords(compiler)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		// The go command remembers a compiler's version and flags by its first word.
		alias, err := rtcache.Alias(env.GOCACHE, words, CompilerName)
		if err != nil {
			return nil, err
		}
		wrapper, err := JoinWords(slices.Concat([]string{alias}, settings.Settings{Include: s.Include, Exclude: s.Exclude}.Args())...)
		if err != nil {
			return nil, err
		}
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, "GOASAN_WRAPPED_"+name+"="+value)
		}
		variables = append(variables, name+"="+wrapper+" "+compiler)
	}
	return variables, nil
}

// UnwrapCompiler returns a compiler's command without goasan's wrapper, if it has one.
func UnwrapCompiler(words []string) []string {
	if len(words) < 2 || filepath.Base(words[0]) != CompilerName {
		return words
	}
	return words[1+slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }):]
}

// ProbeCompiler runs the compiler that an alias stands for. The go command asks for the version with the first word alone.
func ProbeCompiler(alias string, args []string) error {
	for _, name := range []string{"CC", "CXX"} {
		if words, _ := SplitWords(os.Getenv(name)); len(words) > 1 && words[0] == alias {
			return Become(slices.Concat(UnwrapCompiler(words), args), os.Environ())
		}
	}
	return fmt.Errorf("%s is for the go command to call", CompilerName)
}
