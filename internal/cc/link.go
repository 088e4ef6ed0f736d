package cc

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/cdebug"
	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtcache"
)

// LinkerName is the name under which goasan acts as the external linker. The Go
// linker probes for flags with the first word of -extld alone, so the real
// compiler cannot be an argument, and travels in linkerVariable.
const (
	LinkerName     = "goasan-ld"
	linkerVariable = "GOASAN_LD"
)

// WrapLinker returns a value for -extld that makes this process's children call Link.
func WrapLinker(dir string, compiler []string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	words, err := gocmd.JoinWords(compiler...)
	if err != nil {
		return "", err
	}
	alias := filepath.Join(dir, LinkerName)
	if err := errors.Join(os.Setenv(linkerVariable, words), os.Symlink(self, alias)); err != nil {
		return "", err
	}
	return gocmd.JoinWords(alias)
}

// Link runs the C compiler as the Go linker's external linker.
func Link(args []string) error {
	compiler, err := gocmd.SplitWords(os.Getenv(linkerVariable))
	if err != nil || len(compiler) == 0 {
		return errors.New(LinkerName + " is for the Go linker to call")
	}
	all, err := withResponseFiles(args)
	if err != nil {
		return err
	}
	output := slices.Index(all, "-o") + 1
	if output == 0 || !slices.ContainsFunc(all, func(arg string) bool { return filepath.Base(arg) == "go.o" }) {
		return gocmd.Become(slices.Concat(compiler, args), os.Environ()) // only probing for a flag
	}
	linking := rtcache.Dynamic
	if slices.Contains(all, "-shared") {
		linking = rtcache.Library
		fmt.Fprintln(os.Stderr, "goasan: a shared library cannot replace its host's malloc, so the C heap and libc calls are not checked")
	} else if slices.Contains(all, "-static") || slices.Contains(all, "--static") || slices.Contains(all, "-static-pie") {
		linking = rtcache.Static
	}
	bridge, err := rtcache.Bridge(compiler, linking)
	if err != nil {
		return err
	}
	// The bridge comes after the program's own objects and libraries, whose definitions win.
	added := []string{bridge, "-ldl", "-lpthread"}
	if linking == rtcache.Static {
		if added, err = withWraps(bridge, added); err != nil {
			return err
		}
	}
	// Reports need the C line tables, which go test would strip.
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-s" || arg == "-Wl,-S" })
	if err := gocmd.Run(slices.Concat(compiler, args, added)...); err != nil {
		return err
	}
	return cdebug.AppendLineTable(all[output])
}

// withResponseFiles reads the file that the Go linker uses for a long command: one quoted argument a line.
func withResponseFiles(args []string) (all []string, err error) {
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		if !isFile {
			all = append(all, arg)
			continue
		}
		contents, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(contents)) {
			all = append(all, strings.Trim(line, "\"\n"))
		}
	}
	return all, nil
}

// withWraps redirects each libc function whose original the bridge asks for.
func withWraps(bridge string, args []string) ([]string, error) {
	file, err := elf.Open(bridge)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	for _, symbol := range symbols {
		name, isWrapper := strings.CutPrefix(symbol.Name, "__wrap_")
		if isWrapper && !slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == name && s.Section != elf.SHN_UNDEF }) && !strings.Contains(name, ".") {
			args = append(args, "-Wl,--wrap="+name)
		}
	}
	return args, err
}
