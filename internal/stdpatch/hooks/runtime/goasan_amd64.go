//go:build goasan_hooks

package runtime

// goasanRedirect is pushCall for a thread that may have no goroutine.
//
//go:nosplit
func goasanRedirect(c *sigctxt, target, returnAddress uintptr) {
	regs := c.regs()
	regs.rsp -= 8
	*(*uintptr)(add(nil, uintptr(regs.rsp))) = returnAddress
	regs.rip = uint64(target)
}
