//go:build goasan_hooks

package runtime

// goasanRedirect is pushCall for a thread that may have no goroutine.
//
//go:nosplit
func goasanRedirect(c *sigctxt, target, returnAddress uintptr) {
	regs := c.regs()
	regs.regs[30], regs.pc = uint64(returnAddress), uint64(target)
}

// goasanFrameAt returns the frame pointer of a function that is calling another, given its stack pointer.
func goasanFrameAt(sp uintptr) uintptr { return sp - 8 }
