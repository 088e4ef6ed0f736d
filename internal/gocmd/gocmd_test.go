package gocmd_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/goasan/goasan/internal/gocmd"
)

func TestOwnFlagsAreTakenOutAndTheRestKept(t *testing.T) {
	for _, c := range []struct {
		in, out string
		provoke bool
	}{
		{"build -o -provoke -v ./x", "build -o -provoke -v ./x", false},
		{"run --provoke -tags a ./x -provoke", "run -tags a ./x -provoke", true},
		{"run ./x -provoke", "run ./x -provoke", false},
		{"test ./a ./b -run X -provoke -v", "test -run X -v ./a ./b", true},
		{"test . -golden dir -update -count=2 -args -provoke", "test -count=2 . -golden dir -update -args -provoke", false},
	} {
		own := flag.NewFlagSet("", flag.ContinueOnError)
		provoke, words := own.Bool("provoke", false, ""), strings.Fields(c.in)
		args, err := gocmd.Parse(words[0], words[1:], own)
		if got := strings.Join(args.Words(words[0]), " "); err != nil || got != c.out || *provoke != c.provoke {
			t.Errorf("%q became %q, provoke=%v, %v", c.in, got, *provoke, err)
		}
	}
}

func FuzzWordsSurviveARoundTrip(f *testing.F) {
	f.Add("/opt/my tools/goasan", `it's`)
	f.Add("", `"`)
	f.Fuzz(func(t *testing.T, a, b string) {
		list, err := gocmd.JoinWords(a, b)
		if err != nil {
			return
		}
		if words, err := gocmd.SplitWords(list); err != nil || !slices.Equal(words, []string{a, b}) {
			t.Errorf("%q, %q became %q, then %q, %v", a, b, list, words, err)
		}
	})
}
