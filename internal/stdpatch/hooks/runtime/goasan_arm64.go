//go:build goasan_hooks

package runtime

// goasanRedirect is pushCall for a thread that may have no goroutine.
//
//go:nosplit
func goasanRedirect(c *sigctxt, target, returnAddress uintptr) {
	regs := c.regs()
	regs.regs[30], regs.pc = uint64(returnAddress), uint64(target)
}
