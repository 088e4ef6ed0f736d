package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

// These tests drive the real command, and through it the real go command.
var goasan, checkout string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "goasan-test-")
	if err == nil {
		goasan, err = toolkit.BuildGoasan(dir)
	}
	if err == nil {
		checkout, err = filepath.Abs("../..")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// mustRun fails the test unless the command succeeds, and returns its output.
func mustRun(t *testing.T, c toolkit.Command, words ...string) string {
	t.Helper()
	outcome := c.Run(words...)
	if outcome.Status != 0 {
		t.Fatalf("%s: exit status %d\n%s", words, outcome.Status, outcome.Output)
	}
	return outcome.Output
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, contents := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(contents), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}
