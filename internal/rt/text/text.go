// Package text stands in for the parts of strings and strconv that the runtime
// needs, since the runtime cannot import the standard library.
package text

// Decimal formats n in base 10.
func Decimal(n uintptr) string { return format(n, 10, 1) }

// Hex formats n as 0x and at least 12 digits.
func Hex(n uintptr) string { return "0x" + format(n, 16, 12) }

// HexByte formats b as two digits.
func HexByte(b byte) string { return format(uintptr(b), 16, 2) }

func format(n, base uintptr, width int) string {
	var digits [20]byte
	i := len(digits)
	for ; n > 0 || len(digits)-i < width; n /= base {
		i--
		digits[i] = "0123456789abcdef"[n%base]
	}
	return string(digits[i:])
}

// Count formats n with a noun that takes "s" in the plural.
func Count(n uintptr, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Decimal(n) + " " + noun
}

// Parse reads s as an unsigned number of up to 16 digits.
func Parse(s string, base uintptr) (n uintptr, ok bool) {
	for i := range len(s) {
		digit := Index("0123456789abcdef"[:base], s[i:i+1])
		if digit < 0 {
			return 0, false
		}
		n = n*base + uintptr(digit)
	}
	return n, s != "" && len(s) <= 16
}

// Index returns the offset of the first part in s, or -1.
func Index(s, part string) int {
	for i := 0; i+len(part) <= len(s); i++ {
		if s[i:i+len(part)] == part {
			return i
		}
	}
	return -1
}

// Contains reports whether part is in s.
func Contains(s, part string) bool { return Index(s, part) >= 0 }

// Cut splits s around the first separator.
func Cut(s, separator string) (before, after string, found bool) {
	if i := Index(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, "", false
}

// HasPrefix reports whether s starts with prefix.
func HasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }

// HasSuffix reports whether s ends with suffix.
func HasSuffix(s, suffix string) bool {
	return len(s) >= len(suffix) && s[len(s)-len(suffix):] == suffix
}

// Trim removes ASCII white space from both ends of s.
func Trim(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// Lower maps ASCII letters to lower case.
func Lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}

// Repeat returns n copies of s.
func Repeat(s string, n int) (repeated string) {
	for range n {
		repeated += s
	}
	return repeated
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	b := []byte{'"'}
	for _, r := range s {
		if r < ' ' || r == '"' || r == '\\' {
			b = append(b, `\u00`+HexByte(byte(r))...)
		} else {
			b = append(b, string(r)...)
		}
	}
	return string(append(b, '"'))
}
