// Package suppress reads suppression files: one kind:pattern entry a line, as
// AddressSanitizer and LeakSanitizer write them.
package suppress

import "github.com/goasan/goasan/internal/rt/text"

// Kinds lists every kind of finding.
var Kinds = [...]string{
	"heap-buffer-overflow", "heap-use-after-free", "double-free", "bad-free", "alloc-dealloc-mismatch",
	"stack-buffer-overflow", "stack-use-after-return", "stack-use-after-scope", "global-buffer-overflow",
	"container-overflow", "intra-object-overflow", "use-after-poison", "use-after-munmap", "use-after-gc",
	"write-to-string", "misaligned-pointer", "memcpy-param-overlap", "memory-leak", "unknown-crash", "SEGV",
}

// Entry is one line of a suppression file.
type Entry struct {
	Kind    string // a member of Kinds, or "*"
	Pattern string
	Line    int
}

// Parse returns the entries of a file, or a sentence about its first bad line.
func Parse(name, contents string) (entries []Entry, problem string) {
	if text.HasPrefix(contents, "\xff\xfe") || text.HasPrefix(contents, "\xfe\xff") {
		return nil, name + ":1: the file is UTF-16; save it as UTF-8"
	}
	if text.HasPrefix(contents, "\ufeff") {
		contents = contents[3:]
	}
	for number := 1; contents != ""; number++ {
		var line string
		line, contents = cutLine(contents)
		line, _, _ = text.Cut(" "+line, " #")
		if line, _, _ = text.Cut(line, "\t#"); text.Trim(line) == "" {
			continue
		}
		where := name + ":" + text.Decimal(uintptr(number)) + ": "
		kind, pattern, _ := text.Cut(line, ":")
		if pattern = text.Trim(pattern); pattern == "" {
			return nil, where + "expected kind:pattern, found " + text.Quote(text.Trim(line))
		}
		known := canonical(text.Lower(text.Trim(kind)))
		if known == "" {
			return nil, where + "unknown kind " + text.Quote(text.Trim(kind)) + "; use the kind from a report, or * for any"
		}
		entries = append(entries, Entry{known, pattern, number})
	}
	return entries, ""
}

func cutLine(s string) (line, rest string) {
	for i := range len(s) {
		if s[i] == '\n' || s[i] == '\r' && !text.HasPrefix(s[i+1:], "\n") {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

func canonical(kind string) string {
	switch kind {
	case "leak":
		return "memory-leak"
	case "*", "interceptor_via_fun", "interceptor_via_lib", "interceptor_name":
		return "*"
	}
	for _, known := range Kinds {
		if kind == text.Lower(known) {
			return known
		}
	}
	return ""
}

// Matches reports whether the entry covers a finding of this kind with a frame
// in this function and file. A Go function's name starts with its package's path.
func (e Entry) Matches(kind, function, file string) bool {
	return (e.Kind == "*" || e.Kind == kind) &&
		(match(e.Pattern, function) || match(e.Pattern, file) || match(e.Pattern, PackageOf(function)))
}

// PackageOf returns the import path in the name of a Go function.
func PackageOf(function string) string {
	function, _, _ = text.Cut(function, "[")
	start := 0
	for i := range len(function) {
		if function[i] == '/' {
			start = i
		}
	}
	last, _, _ := text.Cut(function[start:], ".")
	// The linker escapes the dots in a path's last element.
	for {
		before, after, found := text.Cut(last, "%2e")
		if !found {
			return function[:start] + last
		}
		last = before + "." + after
	}
}

// match finds pattern anywhere in s; * is any text, and ^ and $ anchor the ends.
func match(pattern, s string) bool {
	atStart, atEnd := text.HasPrefix(pattern, "^"), text.HasSuffix(pattern, "$")
	if atStart {
		pattern = pattern[1:]
	}
	if atEnd {
		pattern = pattern[:len(pattern)-1]
	}
	if s == "" {
		return false
	}
	for {
		part, rest, more := text.Cut(pattern, "*")
		if !more && atEnd {
			return s == part || !atStart && text.HasSuffix(s, part)
		}
		at := text.Index(s, part)
		if at < 0 || atStart && at > 0 {
			return false
		}
		if !more {
			return true
		}
		pattern, s, atStart = rest, s[at+len(part):], false
	}
}
