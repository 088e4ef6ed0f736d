package suppress

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# known\nleak:cache.New\n\nheap-buffer-overflow:ns::Reader*\n"
	want := []Entry{{"memory-leak", "cache.New", 2}, {"heap-buffer-overflow", "ns::Reader*", 4}}
	for _, contents := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean),
		"\t# known\n LEAK : cache.New  # why\n \nHeap-Buffer-Overflow:ns::Reader*\t# why\n\n",
	} {
		got, problem := Parse("f", contents)
		if diff := cmp.Diff(want, got); diff != "" || problem != "" {
			t.Errorf("%q: %s\n%s", contents, problem, diff)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for contents, want := range map[string]string{
		"\nleak\n": "f:2: expected kind:pattern", "leak:\n": "f:1: expected", "leak:a\nraec:b": `f:2: unknown kind "raec"`, "\xff\xfel\x00": "UTF-16",
	} {
		if _, problem := Parse("f", contents); !strings.Contains(problem, want) {
			t.Errorf("%q: got %q, want %q", contents, problem, want)
		}
	}
}

func TestMatchesFunctionFileOrPackage(t *testing.T) {
	const function, file = "example.com/yaml%2ev3.(*Parser[...]).next", "/src/yaml/parser.go"
	for pattern, want := range map[string]bool{
		"Parser*next$": true, "yaml/parser.go": true, "^example.com/yaml.v3$": true, "^yaml": false, "^example.com$": false, "lexer": false,
	} {
		if got := (Entry{Kind: "*", Pattern: pattern}).Matches("bad-free", function, file); got != want {
			t.Errorf("%q matches: %v", pattern, got)
		}
	}
	if (Entry{Kind: "memory-leak", Pattern: "*"}).Matches("bad-free", function, file) {
		t.Error("an entry matched another kind")
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("^a*b$", "axb")
	f.Add("a*a$", "a")
	f.Add("^$", "x")
	f.Add("**", "x")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		if !utf8.ValidString(pattern+"."+s) || s == "" {
			return
		}
		body, atStart := strings.CutPrefix(pattern, "^")
		body, atEnd := strings.CutSuffix(body, "$")
		expression := strings.ReplaceAll(strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(body, "*", "\x00*")), "\x00\\*", ".*"), "\x00\\*", ".*")
		if atStart {
			expression = "^" + expression
		}
		if atEnd {
			expression += "$"
		}
		if want := regexp.MustCompile("(?s)" + expression).MatchString(s); match(pattern, s) != want {
			t.Errorf("match(%q, %q) = %v", pattern, s, !want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("leak:a\r\n#\n*:b # c")
	f.Fuzz(func(t *testing.T, contents string) {
		entries, problem := Parse("f", contents)
		for _, e := range entries {
			if problem != "" || e.Pattern == "" || canonical(strings.ToLower(e.Kind)) != e.Kind || strings.ContainsAny(e.Pattern, "\r\n") {
				t.Errorf("%q gave %+v, %q", contents, e, problem)
			}
		}
	})
}
