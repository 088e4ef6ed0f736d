package gocmd

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

// Flag is one flag as it was written, with its value if that is a word of its own.
type Flag struct {
	Name, Value string
	Words       []string
}

// Args is the command line of a go subcommand.
type Args struct {
	Flags    []Flag
	Packages []string
	// Rest is for the program or the test binary.
	Rest []string
}

// Flags of go build that take a value. Those that select or change packages also go to go list.
var (
	loadValueFlags = strings.Fields("C asmflags buildmode compiler gcflags installsuffix ldflags mod modfile overlay pgo pkgdir tags")
	loadBoolFlags  = strings.Fields("race trimpath modcacherw buildvcs")
	valueFlags     = slices.Concat(loadValueFlags, strings.Fields("o p covermode coverpkg gccgoflags toolexec exec vet debug-actiongraph debug-trace "+
		"bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz fuzzminimizetime fuzztime list memprofile "+
		"memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace"))
	boolFlags = slices.Concat(loadBoolFlags, strings.Fields("a n v x work msan asan cover json linkshared c artifacts benchmem failfast fullpath short"))
)

// Parse splits the arguments of a go subcommand, and applies the flags that own declares.
func Parse(subcommand string, words []string, own *flag.FlagSet) (Args, error) {
	var args Args
	for len(words) > 0 {
		word := words[0]
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		isFlag := strings.HasPrefix(word, "-") && name != ""
		switch {
		case word == "--" || word == "-args" || word == "--args":
			args.Rest = words
			return args, nil
		case !isFlag && subcommand != "test":
			args.Packages = words
			return args, nil
		case !isFlag:
			args.Packages, words = append(args.Packages, word), words[1:]
			continue
		}
		n, ours, known := 1, own.Lookup(name), strings.TrimPrefix(name, "test.")
		takesValue := slices.Contains(valueFlags, known)
		if ours != nil {
			b, ok := ours.Value.(interface{ IsBoolFlag() bool })
			takesValue = !ok || !b.IsBoolFlag()
		} else if !takesValue && !slices.Contains(boolFlags, known) && subcommand == "test" {
			// A flag of the test's own: go test passes on the words after it too.
			takesValue = len(words) > 1 && !strings.HasPrefix(words[1], "-")
		}
		switch {
		case hasValue:
		case !takesValue:
			value = "true"
		case len(words) > 1:
			n, value = 2, words[1]
		default:
			return args, fmt.Errorf("flag needs an argument: -%s", name)
		}
		if ours == nil {
			args.Flags = append(args.Flags, Flag{known, value, words[:n]})
		} else if err := own.Set(name, value); err != nil {
			return args, fmt.Errorf("invalid value %q for -%s: %w", value, name, err)
		}
		words = words[n:]
	}
	return args, nil
}

// Value returns the last value of a flag.
func (a Args) Value(name string) (value string, given bool) {
	for _, f := range a.Flags {
		if f.Name == name {
			value, given = f.Value, true
		}
	}
	return value, given
}

// Without returns the arguments less the named flags.
func (a Args) Without(names ...string) Args {
	a.Flags = slices.DeleteFunc(slices.Clone(a.Flags), func(f Flag) bool { return slices.Contains(names, f.Name) })
	return a
}

// With returns the arguments with a flag set to value.
func (a Args) With(name, value string) Args {
	a = a.Without(name)
	a.Flags = append(a.Flags, Flag{name, value, []string{"-" + name + "=" + value}})
	return a
}

// LoadFlags returns the flags that affect which files make up a package.
func (a Args) LoadFlags() (words []string) {
	for _, f := range a.Flags {
		if slices.Contains(loadValueFlags, f.Name) || slices.Contains(loadBoolFlags, f.Name) {
			words = append(words, f.Words...)
		}
	}
	return words
}

// OtherThanLoadFlags returns the flags that LoadFlags leaves out.
func (a Args) OtherThanLoadFlags() (words []string) {
	for _, f := range a.Without(slices.Concat(loadValueFlags, loadBoolFlags)...).Flags {
		words = append(words, f.Words[0])
	}
	return words
}

// Words returns the command line. The flags that go test does not know must follow the packages.
func (a Args) Words(subcommand string) []string {
	var known, unknown []string
	for _, f := range a.Flags {
		if subcommand == "test" && !slices.Contains(valueFlags, f.Name) && !slices.Contains(boolFlags, f.Name) {
			unknown = append(unknown, f.Words...)
		} else {
			known = append(known, f.Words...)
		}
	}
	return slices.Concat([]string{subcommand}, known, a.Packages, unknown, a.Rest)
}
