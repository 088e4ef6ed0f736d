package toolexec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/goobj"
	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/internal/stdpatch"
	"github.com/goasan/goasan/rewrite"
)

func (in *invocation) files() []string { return in.args[in.args.firstFile():] }

func (in *invocation) compile() error {
	for _, flag := range []string{"asan", "msan", "dynlink", "race"} {
		if err := gocmd.RefuseFlag(flag, os.Getenv("GOARCH")); err != nil && slices.Contains(in.args, "-"+flag) {
			return err
		}
	}
	switch path := in.args.value("-p"); {
	case len(in.files()) == 0:
	case slices.Contains(in.args, "-std") && slices.Contains(stdpatch.Packages(), path):
		return in.compilePatched(path)
	case slices.Contains(in.args, "-std"):
		// The standard library is checked at the call, but for a package that is named exactly and for libraryFiles.
		if slices.Contains(in.Include, path) {
			return in.compileRewritten(in.Rewrite())
		}
		if files := libraryFiles[path]; files != nil {
			return in.compileRewritten(rewrite.Options{LibraryFiles: files})
		}
	case path == rtsource.Poisoner:
		in.args = in.args[:in.args.firstFile()]
		return in.compileWith(rtsource.CheckedPoisoner())
	case in.Checks(gocmd.CurrentPackage()):
		return in.compileRewritten(in.Rewrite())
	}
	return in.become()
}

func (in *invocation) compilePatched(path string) error {
	files, err := stdpatch.Apply(path, filepath.Join(os.Getenv("GOROOT"), "src", path), os.Getenv("GOARCH"))
	if err != nil {
		return err
	}
	if path == "runtime" {
		// Through this import every program links goasan's runtime.
		files["goasan_import.go"] = fmt.Appendf(nil, "package runtime\nimport _ %q\n", rtsource.Module+"/boot")
	}
	return in.compileWith(files)
}

func (in *invocation) compileWith(files map[string][]byte) error {
	if err := in.substitute(files); err != nil {
		return err
	}
	return in.become()
}

// substitute gives the compiler files in place of those with the same base
// names, which cgo's directives depend on, and adds the others at the end.
func (in *invocation) substitute(files map[string][]byte) error {
	dir, err := in.workDir()
	if err != nil {
		return err
	}
	originals := in.files()
	positions := map[string]int{}
	for i, original := range originals {
		positions[filepath.Base(original)] = in.args.firstFile() + i
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		shownAs := filepath.Join(os.Getenv("GOROOT"), "src", in.args.value("-p"), name)
		if i, ok := positions[name]; ok {
			if shownAs, err = filepath.Abs(in.args[i]); err != nil {
				return err
			}
			in.args[i] = path
		} else {
			if in.args = append(in.args, path); !slices.Contains(in.args, "-std") {
				shownAs = rtsource.Module + "/" + name
			}
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "//line %s:1:1\n%s", shownAs, files[name]), 0o666); err != nil {
			return err
		}
	}
	return in.addRuntime(dir, false)
}

func (in *invocation) compileRewritten(options rewrite.Options) error {
	debug.SetGCPercent(400) // the process is short-lived, and nearly all it allocates stays live
	input, err := in.typeCheck()
	if err != nil {
		// If the code is wrong, the compiler's own words are the best.
		if compileErr := in.run(); compileErr != nil {
			return compileErr
		}
		return fmt.Errorf("%w\ngoasan, built with %s, cannot read this package; reinstall it with the Go version that you build with", err, runtime.Version())
	}
	options.PadGlobals, options.CheapChecks = options.LibraryFiles == nil, true
	if options.FreeVar, err = in.declareFreeVar(); err != nil {
		return err
	}
	result, err := rewrite.Package(input, options)
	if err != nil {
		return err
	}
	files := map[string][]byte{"_goasan_support.go": append(result.Support, exportFacts(input.Types, result.Facts)...)}
	for i, source := range result.Sources {
		if source != nil {
			files[filepath.Base(in.files()[i])] = source
		}
	}
	// The checks are generic. Go 1.22 would change the meaning of loop variables.
	if lang := in.args.value("-lang"); lang != "" && version.Compare(lang, "go1.21") < 0 {
		in.args.set("-lang", "go1.21")
	}
	// The debug information of optimized code takes time that grows as the square of a function's checks.
	const tooMany = 500
	if result.MostChecks > tooMany && !slices.Contains(in.args, "-N") {
		in.args.set("-dwarf", cmp.Or(in.args.value("-dwarf"), "false"))
	}
	if err := in.substitute(files); err != nil {
		return err
	}
	if len(result.Globals) == 0 {
		return in.become()
	}
	growth := map[string]goobj.Growth{}
	for _, g := range result.Globals {
		growth[goobj.SymbolName(in.args.value("-p"), g.Name)] = goobj.Growth{From: g.Size, To: g.Padded}
	}
	debug.FreeOSMemory()
	if err := in.run(); err != nil {
		return err
	}
	return goobj.Enlarge(in.args.value("-o"), growth)
}

// declareFreeVar returns the name for rewrite.Options.FreeVar, and tells the compiler about it.
func (in *invocation) declareFreeVar() (string, error) {
	if path := in.args.value("-coveragecfg"); path != "" {
		var config struct{ CounterPrefix string }
		contents, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		if err := json.Unmarshal(contents, &config); err != nil || strings.HasSuffix(gocmd.CurrentPackage(), ".test") {
			return "", err
		}
		return config.CounterPrefix + "_goasanFree", nil
	}
	// In package main the flag would also switch on the writing of coverage data.
	if in.args.value("-p") == "main" {
		return "", nil
	}
	dir, err := in.workDir()
	if err != nil {
		return "", err
	}
	const name = "_goasanFree"
	path := filepath.Join(dir, "free.json")
	in.args.set("-coveragecfg", path)
	return name, os.WriteFile(path, rtcache.FreeConfig(name), 0o666)
}
