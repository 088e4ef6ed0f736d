package options_test

import (
	"os"
	"strings"
	"testing"

	"github.com/goasan/goasan/internal/rt/options"
)

func TestParse(t *testing.T) {
	o := options.Current
	if problem := o.Parse(` halt_on_error=false:EXITCODE=7,log_path="/tmp/a b:c"` + "\r\nredzone=64::"); problem != "" {
		t.Fatal(problem)
	}
	if o.HaltOnError || o.ExitCode != 7 || o.LogPath != "/tmp/a b:c" || o.Redzone != 64 {
		t.Errorf("parsed %+v", o)
	}
}

func TestErrorsNameTheOption(t *testing.T) {
	for input, want := range map[string]string{
		"halt_on_eror=1":                   `unknown option "halt_on_eror"`,
		"exitcode":                         `"exitcode" needs a value`,
		"exitcode=256":                     `exitcode must be a number from 0 to 255, not "256"`,
		"exitcode=18446744073709551617":    "exitcode must be a number",
		"redzone=24":                       "redzone must be a power of two",
		"detect_leaks=maybe":               "detect_leaks must be 0 or 1",
		"log_path='open":                   `"log_path" has no closing quote`,
		"help=1:quarantine_size_mb=-1:x=1": "quarantine_size_mb must be",
	} {
		if got := new(options.Options).Parse(input); !strings.Contains(got, want) {
			t.Errorf("Parse(%q) = %q, want %q in it", input, got, want)
		}
	}
}

func TestTheManualListsEveryOption(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/options.md")
	if err != nil {
		t.Fatal(err)
	}
	options.Current.Describe(func(name, value, help string) {
		if row := "| `" + name + "` | " + value + " | " + help + " |"; !strings.Contains(string(manual), row) {
			t.Errorf("docs/options.md lacks the row\n%s", row)
		}
	})
}

// What parses must mean the same when it is written out again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "help=1", "log_path='a:b' exitcode=3", "=", "redzone=32,color=never", `suppressions="`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		first, second := options.Current, options.Current
		if first.Parse(input) != "" || strings.Contains(first.LogPath+first.Suppressions, "'") {
			return
		}
		var written string
		first.Describe(func(name, value, _ string) { written += name + "='" + value + "':" })
		if problem := second.Parse(written); problem != "" || first != second {
			t.Errorf("%q became %q, which gives %+v %s", input, written, second, problem)
		}
	})
}
