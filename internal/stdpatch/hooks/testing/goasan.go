//go:build goasan_hooks

package testing

import (
	"fmt"
	"os"
	"unsafe"
)

//go:linkname goasanStartTests runtime.goasanStartTests
func goasanStartTests(name func(unsafe.Pointer) string, fail func(unsafe.Pointer, func() string) bool, end func(unsafe.Pointer))

//go:linkname goasanEnterTest runtime.goasanEnterTest
func goasanEnterTest(test unsafe.Pointer)

//go:linkname goasanCountAllocs runtime.goasanCountAllocs
func goasanCountAllocs(delta int32)

func (c *common) goasanEnter() { goasanEnterTest(unsafe.Pointer(c)) }

// goasanBeforeTests is set by the output of goasan generate.
var goasanBeforeTests = func() {}

func (m *M) goasanStart() {
	goasanBeforeTests()
	// Reading it now makes it part of the key of a cached result.
	os.Getenv("GOASAN_OPTIONS")
	goasanStartTests(goasanName, goasanFail, m.goasanEnd)
}

// goasanRunning returns the innermost test of a goroutine that has not ended.
// One that outlives its test, like one that never had any, is put down to the
// only test that is running, if there is just one.
func goasanRunning(test unsafe.Pointer) (c *common, name string) {
	for c = (*common)(test); c != nil && c.done; {
		c = c.parent
	}
	if c != nil && c.name != "" {
		return c, c.name
	}
	ambiguous := false
	for key := range running.Range {
		other := key.(string)
		if len(other) < len(name) {
			other, name = name, other
		}
		ambiguous = ambiguous || name != "" && other[:min(len(other), len(name)+1)] != name+"/"
		name = other
	}
	if ambiguous {
		return c, ""
	}
	return c, name
}

func goasanName(test unsafe.Pointer) string {
	_, name := goasanRunning(test)
	return name
}

func goasanFail(test unsafe.Pointer, report func() string) (fuzzing bool) {
	c, _ := goasanRunning(test)
	if c == nil {
		return false
	}
	for p := c; p != nil; p = p.parent {
		p.mu.Lock()
		p.failed = true
		if p == c && *isFuzzWorker && len(c.output) < 1<<16 {
			c.output = append(c.output, report()...)
		}
		p.mu.Unlock()
	}
	return *isFuzzWorker
}

// goasanEnd closes the output as a panicking test would, then writes the profiles.
func (m *M) goasanEnd(test unsafe.Pointer) {
	c, name := goasanRunning(test)
	if name != "" && (c == nil || c.name == "") {
		fmt.Printf("%s--- FAIL: %s (0.00s)\n", chatty.prefix(), name)
	}
	for ; c != nil && c.parent != nil; c = c.parent {
		c.flushPartial()
		if !c.isSynctest {
			c.flushToParent(c.name, "--- FAIL: %s (%s)\n", c.name, fmtDuration(c.duration+highPrecisionTimeSince(c.start)))
		}
	}
	fmt.Print(chatty.prefix(), "FAIL\n")
	m.after()
}
