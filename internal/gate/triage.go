package gate

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/result"
	"github.com/goasan/goasan/internal/rt/suppress"
	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/rewrite"
)

// triage turns what the runtime recorded into the findings of a result.
type triage struct {
	Config
	*result.Result
	root    string
	entries []suppress.Entry
}

func newTriage(c Config, r *result.Result) (*triage, error) {
	t := &triage{Config: c, Result: r, root: RepositoryRoot(c.Env.GOMOD)}
	if c.Suppressions == "" {
		return t, nil
	}
	contents, err := os.ReadFile(c.Suppressions)
	if err != nil {
		return nil, err
	}
	var problem string
	if t.entries, problem = suppress.Parse(c.Suppressions, string(contents)); problem != "" {
		return nil, errors.New(problem)
	}
	for _, e := range t.entries {
		r.Suppressions = append(r.Suppressions, result.Suppression{Where: fmt.Sprintf("%s:%d", c.Suppressions, e.Line), Entry: e.Kind + ":" + e.Pattern})
	}
	return t, nil
}

// RepositoryRoot returns the folder that the paths in a result are relative to:
// the git checkout around the current folder, or else the module.
func RepositoryRoot(goMod string) string {
	here, _ := os.Getwd() // without it, paths stay absolute
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	if filepath.Base(goMod) == "go.mod" {
		return filepath.Dir(goMod)
	}
	return here
}

// relative gives a file the name that it has on every machine.
func (t *triage) relative(file string) (name string, local bool) {
	for _, base := range []string{t.Env.GOMODCACHE, filepath.Join(t.Env.GOROOT, "src"), t.root} {
		if name, err := filepath.Rel(base, file); err == nil && filepath.IsAbs(file) && filepath.IsLocal(name) {
			return filepath.ToSlash(name), base == t.root
		}
	}
	return file, false
}

func (t *triage) add(recorded *recorded) {
	f := recorded.Finding
	if i := slices.IndexFunc(f.Stack, func(frame result.Frame) bool { return frame.User }); len(f.Stack) > 0 {
		f.Place = f.Stack[max(i, 0)]
	}
	source, _ := os.ReadFile(f.Place.File) // without it the fingerprint is only coarser
	f.Disposition = t.disposition(f, source)
	f.Place.File, f.Place.Local = t.relative(f.Place.File)
	f.Fingerprint = fingerprint(f, source)
	for _, stack := range append([]result.Related{{Stack: f.Stack}}, f.Related...) {
		for i := range stack.Stack {
			frame := &stack.Stack[i]
			frame.File, frame.Local = t.relative(frame.File)
		}
	}
	name := recorded.Test
	if f.Kind == "memory-leak" {
		name = testIn(f.Stack)
	}
	f.Tests = []result.Test{{Package: recorded.pkg.ImportPath, Name: name, Reproduce: t.reproduce(recorded.pkg.ImportPath, name)}}
	t.Add(f)
}

func (t *triage) disposition(f result.Finding, source []byte) result.Disposition {
	disposition := result.New
	for i, entry := range t.entries {
		if slices.ContainsFunc(f.Stack, func(frame result.Frame) bool {
			name, _ := t.relative(frame.File)
			return entry.Matches(f.Kind, frame.Function, name) || entry.Matches(f.Kind, frame.Function, frame.File)
		}) {
			disposition, t.Result.Suppressions[i].Used = result.Suppressed, true
		}
	}
	// The directive removes the checks from a line; this covers its calls of C, its leaks and its faults.
	if fset := token.NewFileSet(); strings.Contains(string(source), "//goasan:ignore") {
		if file, err := parser.ParseFile(fset, "", source, parser.ParseComments); err == nil && rewrite.IsIgnored(fset, file, source, f.Place.Line) {
			return result.Ignored
		}
	}
	return disposition
}

var (
	generatedSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)+$`)
	moduleVersion   = regexp.MustCompile(`@v[^/]+`)
	testFunction    = regexp.MustCompile(`\.((?:Test|Fuzz|Example)[\pL\pN_]*)(\.|$)`)
)

// fingerprint names a bug by its kind, file, function and the text of its line,
// so that it survives moved lines, new closures and upgrades of a dependency.
func fingerprint(f result.Finding, source []byte) string {
	line := ""
	if lines := strings.Split(string(source), "\n"); 0 < f.Place.Line && f.Place.Line <= len(lines) {
		line, _, _ = strings.Cut(lines[f.Place.Line-1], " //")
	}
	function := generatedSuffix.ReplaceAllString(f.Place.Function, "")
	// An inlined closure carries the names of the functions that it was inlined into.
	function = function[strings.LastIndex(function, ".")+1:]
	return rtcache.Hash(f.Kind, moduleVersion.ReplaceAllString(f.Place.File, ""), function, strings.Join(strings.Fields(line), ""))
}

// testIn finds the test in the stack of an allocation.
func testIn(stack []result.Frame) string {
	for _, frame := range slices.Backward(stack) {
		if match := testFunction.FindStringSubmatch(frame.Function); match != nil && strings.HasSuffix(frame.File, "_test.go") && match[1] != "TestMain" {
			return match[1]
		}
	}
	return ""
}

func (t *triage) reproduce(pkg, test string) string {
	args := t.Args.Without("json", "count", "skip", "bench", "fuzz", "coverprofile")
	if test != "" {
		parts := strings.Split(test, "/")
		for i, part := range parts {
			parts[i] = "^" + regexp.QuoteMeta(part) + "$"
		}
		if args = args.With("run", strings.Join(parts, "/")); strings.HasPrefix(test, "Benchmark") {
			args = args.With("run", "^$").With("bench", strings.Join(parts, "/"))
		}
	}
	args.Packages = []string{pkg}
	words := slices.Concat([]string{"goasan", "test"}, t.Settings.Args(), args.Words("test")[1:])
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./=:,@+-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
