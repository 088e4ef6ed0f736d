package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

var loadTime = flag.Duration("load-time", 5*time.Second, "how long TestLoad churns the heap")

func TestLoad(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "load")
	mustRun(t, toolkit.Command{Dir: checkout}, goasan, "build", "-o", binary, "./testdata/load")

	t.Run("memory stays flat", func(t *testing.T) {
		output := mustRun(t, toolkit.Command{Timeout: *loadTime + time.Minute}, binary, loadTime.String())
		sizes := strings.Fields(output)
		t.Log("resident pages:", sizes)
		middle, _ := strconv.Atoi(sizes[len(sizes)/2])
		if last, _ := strconv.Atoi(sizes[len(sizes)-1]); len(sizes) != 10 || last > middle*5/4 {
			t.Errorf("want ten sizes that level off, got\n%s", output)
		}
	})
	t.Run("the shadow of mappings and finished threads takes no memory", func(t *testing.T) {
		var before, after int
		if _, err := fmt.Sscan(mustRun(t, toolkit.Command{Timeout: time.Minute}, binary, "mappings"), &before, &after); err != nil {
			t.Fatal(err)
		}
		if grown := (after - before) * os.Getpagesize(); grown > 1<<30/32 {
			t.Errorf("a gigabyte that is not resident cost %d bytes", grown)
		}
	})
	t.Run("simultaneous errors print one report", func(t *testing.T) {
		for range 20 {
			got := toolkit.Command{Timeout: time.Minute}.Run(binary, "errors")
			if got.Status != 1 || strings.Count(got.Output, "ERROR: goasan") != 1 || len(summary.FindAllString(got.Output, -1)) != 1 {
				t.Fatalf("exit status %d\n%s", got.Status, got.Output)
			}
		}
	})
	// A goroutine that stopped there could hold a lock that others spin on, or go on with another thread's cache.
	t.Run("the allocator is never preempted", func(t *testing.T) {
		if stacks := mustRun(t, toolkit.Command{Timeout: time.Minute}, binary, "stops"); stacks != "" {
			t.Error(stacks)
		}
	})
	t.Run("every start maps the shadow", func(t *testing.T) {
		for range 1000 {
			mustRun(t, toolkit.Command{}, binary)
		}
	})
}
