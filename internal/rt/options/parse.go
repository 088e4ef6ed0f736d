package options

import "github.com/goasan/goasan/internal/rt/text"

// Parse applies name=value pairs in AddressSanitizer's syntax: colons, commas
// or white space separate them, and a value may be quoted. It returns a
// sentence naming the first problem, or "".
func (o *Options) Parse(s string) (problem string) {
	for {
		for s != "" && isSeparator(s[0]) {
			s = s[1:]
		}
		if s == "" {
			return ""
		}
		name, _, found := text.Cut(s[:wordEnd(s)], "=")
		if !found {
			return Variable + ": " + text.Quote(name) + " needs a value, as in name=value"
		}
		value, rest, closed := cutValue(s[len(name)+1:])
		if !closed {
			return Variable + ": the value of " + text.Quote(name) + " has no closing quote"
		}
		if problem := o.apply(name, value); problem != "" {
			return Variable + ": " + problem
		}
		s = rest
	}
}

func (o *Options) apply(name, value string) (problem string) {
	for _, p := range o.table() {
		if p.name != text.Lower(name) {
			continue
		}
		if accepts := p.set(value); accepts != "" {
			return p.name + " must be " + accepts + ", not " + text.Quote(value)
		}
		return ""
	}
	return "unknown option " + text.Quote(name) + "; help=1 lists them"
}

func cutValue(s string) (value, rest string, closed bool) {
	if s != "" && (s[0] == '"' || s[0] == '\'') {
		return text.Cut(s[1:], s[:1])
	}
	end := wordEnd(s)
	return s[:end], s[end:], true
}

func wordEnd(s string) int {
	end := 0
	for end < len(s) && !isSeparator(s[end]) {
		end++
	}
	return end
}

func isSeparator(c byte) bool { return c == ':' || c == ',' || c <= ' ' }
