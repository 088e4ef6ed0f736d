// Package options declares and parses GOASAN_OPTIONS.
package options

import "github.com/goasan/goasan/internal/rt/text"

// Variable is the environment variable that holds the options.
const Variable = "GOASAN_OPTIONS"

// RecordVariable names the file in which `goasan check` collects findings.
const RecordVariable = "GOASAN_RECORD"

// Options are the run-time settings; table describes each.
type Options struct {
	HaltOnError, DetectLeaks, AllocDeallocMismatch, DetectStackUseAfterReturn bool
	DetectContainerOverflow, ShowInternalFrames, Help                         bool
	ExitCode, QuarantineSizeMB, Redzone, MallocContextSize                    uintptr
	MallocFillByte, MaxMallocFillSize                                         uintptr
	LogPath, Suppressions, Color                                              string
}

// Current holds the process's settings. It starts as the defaults, which serve
// C constructors that allocate before the environment has been read.
var Current = Options{
	HaltOnError: true, DetectLeaks: true, AllocDeallocMismatch: true, DetectStackUseAfterReturn: true,
	DetectContainerOverflow: true, ExitCode: 1, QuarantineSizeMB: 32, Redzone: 16, MallocContextSize: 30,
	MallocFillByte: 0xbe, MaxMallocFillSize: 4096, LogPath: "stderr", Color: "auto",
}

// MaxContext is the most frames that a stack can record.
const MaxContext = 256

// option points at exactly one of flag, number and word.
type option struct {
	name, help  string
	flag        *bool
	number      *uintptr
	word        *string
	least, most uintptr
}

func (o *Options) table() []option {
	return []option{
		{name: "halt_on_error", flag: &o.HaltOnError, help: "Stop at the first error. If 0, go on, show each error once and fail at exit."},
		{name: "exitcode", number: &o.ExitCode, most: 255, help: "Exit status after a report. With 0, a report fails no test either."},
		{name: "log_path", word: &o.LogPath, help: "Where reports go: stderr, stdout, or a path to which the process id is added."},
		{name: "color", word: &o.Color, help: "always, never, or auto: on a terminal unless NO_COLOR is set."},
		{name: "suppressions", word: &o.Suppressions, help: "A file of kind:pattern lines that name errors to ignore."},
		{name: "detect_leaks", flag: &o.DetectLeaks, help: "Report unreachable C blocks at exit."},
		{name: "quarantine_size_mb", number: &o.QuarantineSizeMB, most: 16 << 10, help: "Freed C memory held back from reuse, in MiB."},
		{name: "redzone", number: &o.Redzone, least: 16, most: 2048, help: "Smallest redzone around a C block, a power of two."},
		{name: "malloc_context_size", number: &o.MallocContextSize, most: MaxContext, help: "Frames recorded for each allocation and free."},
		{name: "malloc_fill_byte", number: &o.MallocFillByte, most: 255, help: "The byte that fills a fresh C block."},
		{name: "max_malloc_fill_size", number: &o.MaxMallocFillSize, most: 1 << 40, help: "How many bytes of a fresh C block are filled."},
		{name: "alloc_dealloc_mismatch", flag: &o.AllocDeallocMismatch, help: "Report malloc with delete, new with free, and the like."},
		{name: "detect_stack_use_after_return", flag: &o.DetectStackUseAfterReturn, help: "Keep C locals on a fake stack to catch their use after return."},
		{name: "detect_container_overflow", flag: &o.DetectContainerOverflow, help: "Honour contiguous container annotations."},
		{name: "show_internal_frames", flag: &o.ShowInternalFrames, help: "Show the frames of goasan and of cgo's glue in stacks."},
		{name: "help", flag: &o.Help, help: "Print the options and their values at start-up."},
	}
}

// set stores value, or returns what the option accepts.
func (p option) set(value string) (accepts string) {
	switch {
	case p.flag != nil:
		value = text.Lower(value)
		*p.flag = value == "1" || value == "true" || value == "yes"
		if !*p.flag && value != "0" && value != "false" && value != "no" {
			return "0 or 1"
		}
	case p.number != nil:
		n, ok := text.Parse(value, 10)
		if !ok || n < p.least || n > p.most {
			return "a number from " + text.Decimal(p.least) + " to " + text.Decimal(p.most)
		}
		if p.name == "redzone" && n&(n-1) != 0 {
			return "a power of two"
		}
		*p.number = n
	case p.name == "color" && value != "always" && value != "never" && value != "auto":
		return "always, never or auto"
	case p.name == "log_path" && value == "":
		return "stderr, stdout or a path"
	default:
		*p.word = value
	}
	return ""
}

func (p option) value() string {
	switch {
	case p.number != nil:
		return text.Decimal(*p.number)
	case p.word != nil:
		return *p.word
	case *p.flag:
		return "1"
	}
	return "0"
}

// Describe calls visit with each option's name, current value and help.
func (o *Options) Describe(visit func(name, value, help string)) {
	for _, p := range o.table() {
		visit(p.name, p.value(), p.help)
	}
}

// Usage lists the options for people.
func (o *Options) Usage() string {
	usage := "Options for " + Variable + ", as name=value pairs separated by colons:\n"
	o.Describe(func(name, value, help string) { usage += "  " + name + "=" + value + "\n      " + help + "\n" })
	return usage
}
