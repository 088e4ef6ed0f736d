package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/goasan/goasan/internal/generate"
	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/load"
	"github.com/goasan/goasan/internal/readable"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/rewrite"
)

// The commands here work on source, and build nothing.

func request(args gocmd.Args, s settings.Settings) (load.Request, error) {
	if others := args.OtherThanLoadFlags(); others != nil {
		return load.Request{}, fmt.Errorf("flag provided but not defined: %s", others[0])
	}
	env, err := gocmd.ReadEnv()
	return load.Request{Env: env, Settings: s, Flags: args.LoadFlags(), Patterns: args.Packages}, err
}

func listCommand(flags *flag.FlagSet) func(gocmd.Args) error {
	var s settings.Settings
	s.Declare(flags)
	tests := flags.Bool("test", false, "list the sites in tests too")
	return func(args gocmd.Args) error {
		r, err := request(args, s)
		if err != nil {
			return err
		}
		r.Tests, r.RootsOnly = *tests, true
		packages, err := load.Packages(r)
		if err != nil {
			return err
		}
		out, counts := bufio.NewWriter(os.Stdout), map[rewrite.Status]int{}
		here, _ := os.Getwd() // without it, paths stay absolute
		for _, p := range packages {
			if p.IsRoot && p.Result == nil {
				fmt.Fprintf(out, "%s: unchecked: the package is excluded\n", p.PkgPath)
			} else if p.IsRoot {
				for _, site := range p.Result.Sites {
					counts[site.Status]++
					fmt.Fprintf(out, "%s: %s\n", strings.TrimPrefix(site.Position.String(), here+string(filepath.Separator)), site)
				}
			}
		}
		fmt.Fprintf(out, "%d checked, %d proven safe, %d ignored, %d unchecked\n", counts[rewrite.Checked], counts[rewrite.Safe], counts[rewrite.Ignored], counts[rewrite.Unchecked])
		return out.Flush()
	}
}

func showCommand(flags *flag.FlagSet) func(gocmd.Args) error {
	var s settings.Settings
	s.Declare(flags)
	return func(args gocmd.Args) error {
		if len(args.Packages) != 1 || filepath.Ext(args.Packages[0]) != ".go" {
			return errors.New("usage: goasan show [flags] FILE.go")
		}
		wanted, err := os.Stat(args.Packages[0])
		if err != nil {
			return err
		}
		r, err := request(args, s)
		if err != nil {
			return err
		}
		r.Patterns, r.Tests, r.RootsOnly = []string{"file=" + args.Packages[0]}, strings.HasSuffix(args.Packages[0], "_test.go"), true
		packages, err := load.Packages(r)
		if err != nil {
			return err
		}
		for _, p := range packages {
			for _, file := range p.Files {
				if info, err := os.Stat(file.Path); err == nil && os.SameFile(info, wanted) {
					return printRewritten(file)
				}
			}
		}
		return fmt.Errorf("%s is not part of a package in this build; check its build constraints", args.Packages[0])
	}
}

func printRewritten(file load.File) (err error) {
	source := file.Source
	if file.Rewritten != nil {
		if source, err = readable.Format(file.Path, file.Rewritten, false); err != nil {
			return err
		}
	}
	_, err = os.Stdout.Write(source)
	return err
}

func generateCommand(flags *flag.FlagSet) func(gocmd.Args) error {
	var s settings.Settings
	s.Declare(flags)
	out := flags.String("o", "", "write to this `folder` (default .goasan beside go.mod)")
	return func(args gocmd.Args) error {
		r, err := request(args, s)
		if err != nil {
			return err
		}
		if r.Tests = true; r.Patterns == nil {
			r.Patterns = []string{"work"}
		}
		overlay, err := generate.Run(r, *out)
		if err != nil {
			return err
		}
		_, err = fmt.Printf("goasan: run the tests checked with: go test -overlay=%s ./...\n", overlay)
		return err
	}
}
