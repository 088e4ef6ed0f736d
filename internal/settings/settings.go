// Package settings declares the flags that change what goasan builds. They travel
// from the front ends to the tool wrappers as arguments, and key the build cache.
package settings

import (
	"errors"
	"flag"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goasan/goasan/rewrite"
)

// Settings are the values of the flags.
type Settings struct {
	Provoke, Strings bool
	Include, Exclude Patterns
	// CountSites is set by goasan check.
	CountSites bool
	// Everything turns off the proofs, for testing goasan itself.
	Everything bool
}

// Declare adds the flags that users set.
func (s *Settings) Declare(flags *flag.FlagSet) {
	flags.BoolVar(&s.Provoke, "provoke", s.Provoke, "force collections and stack moves where a lifetime bug would need them")
	flags.BoolVar(&s.Strings, "strings", s.Strings, "report the use of a zero-copy string whose buffer has changed")
	flags.Var(&s.Include, "include", "check only the packages that match these comma-separated `patterns`")
	flags.Var(&s.Exclude, "exclude", "leave the packages that match these comma-separated `patterns` unchecked")
	flags.BoolVar(&s.Everything, "everything", s.Everything, "check even the accesses that are proven safe")
}

// DeclareAll adds every flag that Args can produce.
func (s *Settings) DeclareAll(flags *flag.FlagSet) {
	s.Declare(flags)
	flags.BoolVar(&s.CountSites, "count-sites", false, "record which unsafe sites run")
}

// Args returns the settings as flags.
func (s Settings) Args() (args []string) {
	for _, f := range []struct{ name, value string }{
		{"provoke", strconv.FormatBool(s.Provoke)}, {"strings", strconv.FormatBool(s.Strings)},
		{"include", s.Include.String()}, {"exclude", s.Exclude.String()},
		{"count-sites", strconv.FormatBool(s.CountSites)}, {"everything", strconv.FormatBool(s.Everything)},
	} {
		if f.value == "true" {
			args = append(args, "-"+f.name)
		} else if f.value != "" && f.value != "false" {
			args = append(args, "-"+f.name+"="+f.value)
		}
	}
	return args
}

// Rewrite returns the options for the rewriter.
func (s Settings) Rewrite() rewrite.Options {
	return rewrite.Options{Provoke: s.Provoke, Strings: s.Strings, CountSites: s.CountSites, NoProofs: s.Everything}
}

// Checks reports whether a package outside the standard library gets checks. A
// package's tests go with it.
func (s Settings) Checks(importPath string) bool {
	importPath = strings.TrimSuffix(importPath, "_test")
	return (s.Include == nil || s.Include.Match(importPath)) && !s.Exclude.Match(importPath)
}

// Patterns are import paths in which ... matches any text, as for the go command.
type Patterns []string

func (p Patterns) String() string { return strings.Join(p, ",") }

var errNotImportPath = errors.New("a pattern is an import path, with ... for any text")

// Set adds comma-separated patterns.
func (p *Patterns) Set(value string) error {
	for pattern := range strings.SplitSeq(value, ",") {
		if pattern = strings.TrimSpace(pattern); pattern == "" || pattern == "." || strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
			return errNotImportPath
		}
		*p = append(*p, pattern)
	}
	return nil
}

// Match reports whether any pattern matches. A final /... also matches nothing at all.
func (p Patterns) Match(importPath string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		expression := regexp.QuoteMeta(pattern)
		if stem, ok := strings.CutSuffix(expression, `/\.\.\.`); ok {
			expression = stem + `(/\.\.\.)?`
		}
		return regexp.MustCompile("^" + strings.ReplaceAll(expression, `\.\.\.`, ".*") + "$").MatchString(importPath)
	})
}
