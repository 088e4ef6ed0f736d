package report

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/suppress"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
)

const leakKind = "memory-leak"

// tally is one distinct error: a kind, at a line, in a test.
type tally struct {
	summary    string
	id, hits   uintptr
	suppressed bool
}

// occurrence identifies an error without the cost of symbolizing it.
type occurrence struct {
	kind, test string
	stack      uintptr
}

// Reporting state, used only while exclusive.
var (
	suppressions []suppress.Entry
	tallies      []*tally
	byOccurrence map[occurrence]*tally
	bySummary    map[string]*tally
	failed       bool
)

// Configure reads the environment, and ends the process if it is malformed.
func Configure() {
	o := &options.Current
	if problem := o.Parse(host.Go.Getenv(options.Variable)); problem != "" {
		sys.Fatal(problem)
	}
	if o.Help {
		sys.Write(2, o.Usage())
	}
	recordStart()
	if o.Suppressions == "" {
		return
	}
	contents, ok := sys.ReadFile(o.Suppressions)
	if !ok {
		sys.Fatal("cannot read the suppressions file " + o.Suppressions + "; tests run in their package's folder, so give an absolute path")
	}
	var problem string
	if suppressions, problem = suppress.Parse(o.Suppressions, contents); problem != "" {
		sys.Fatal(problem)
	}
}

// Emit shows or records the finding, and ends the process unless told to go on.
// The caller is exclusive.
func (f *Finding) Emit() {
	test := host.Go.TestName()
	t, frames := f.count(test)
	halting := f.Fatal || options.Current.HaltOnError && recordPath == "" && f.Kind != leakKind
	switch {
	case recordPath != "":
		if t.hits == 1 {
			f.record(t.id, frames, test)
		}
	case t.suppressed && !f.Fatal:
	default:
		if frames == nil {
			frames = symbolize(f.Stack)
		}
		// A fuzzing worker's output is discarded: the report must travel in the test's log.
		if options.Current.ExitCode != 0 && host.Go.FailTest(func() string { return f.render(frames, test, false) }) {
			return
		}
		if t.hits == 1 {
			write(f.render(frames, test, painter(wantsColour())))
		}
		failed = true
	}
	if halting && (f.Fatal || !t.suppressed) && (f.Kind != "SEGV" || recordPath != "") {
		flushCounts()
		host.Go.EndTests()
		sys.Exit(options.Current.ExitCode)
	}
}

// count returns the finding's tally, and its frames if it had to look at them.
func (f *Finding) count(test string) (t *tally, frames []frame) {
	key := occurrence{kind: f.Kind, test: test}
	for _, pc := range f.Stack {
		key.stack = (key.stack<<23 | key.stack>>41 ^ pc) * 0x9e3779b97f4a7c15
	}
	if byOccurrence == nil {
		byOccurrence, bySummary = map[occurrence]*tally{}, map[string]*tally{}
	}
	if t = byOccurrence[key]; t == nil {
		frames = symbolize(f.Stack)
		summary, suppressed := f.Kind+" "+place(frames).position(), isSuppressed(f.Kind, frames)
		// Whoever reads the records applies suppressions, and so needs every stack.
		if t = bySummary[summary]; t == nil || t.suppressed != suppressed || recordPath != "" || f.Kind == leakKind {
			t = &tally{summary: summary, id: uintptr(len(tallies)), suppressed: suppressed}
			tallies, bySummary[summary] = append(tallies, t), t
		}
		byOccurrence[key] = t
	}
	t.hits++
	return t, frames
}

func isSuppressed(kind string, frames []frame) bool {
	for _, entry := range suppressions {
		for _, f := range frames {
			if entry.Matches(kind, f.function, f.file) {
				return true
			}
		}
	}
	return false
}

// Leak reports blocks that share an allocation stack and that nothing reaches.
// The caller is exclusive.
func Leak(blocks, bytes uintptr, direct bool, stack []uintptr) {
	action := "Direct leak of "
	if !direct {
		action = "Indirect leak of "
	}
	action += text.Count(bytes, "byte") + " in " + text.Count(blocks, "block") + ", allocated here"
	(&Finding{Kind: leakKind, Action: action, Stack: stack}).Emit()
}

// Finish runs when the program exits, and fails it if errors were reported.
func Finish(status int) {
	flushCounts()
	recordExit()
	if failed && status == 0 {
		sys.Exit(options.Current.ExitCode)
	}
}

func flushCounts() {
	for _, t := range tallies {
		if recordPath != "" {
			recordHits(t)
		} else if t.hits > 1 && !t.suppressed {
			write("goasan: " + t.summary + " was hit " + text.Decimal(t.hits) + " times\n")
		}
	}
	recordReachedSites()
}

func wantsColour() bool {
	switch o := &options.Current; {
	case o.Color != "auto":
		return o.Color == "always"
	case host.Go.Getenv("NO_COLOR") != "" || host.Go.Getenv("TERM") == "dumb":
		return false
	default:
		return o.LogPath == "stderr" && sys.IsTerminal(2) || o.LogPath == "stdout" && sys.IsTerminal(1)
	}
}

func write(s string) {
	switch path := options.Current.LogPath; path {
	case "stderr":
		sys.Write(2, s)
	case "stdout":
		sys.Write(1, s)
	default:
		if path += "." + text.Decimal(sys.Pid()); !sys.AppendFile(path, s) {
			sys.Write(2, "goasan: cannot write to "+path+"\n"+s)
		}
	}
}
