// Package host connects goasan with the Go runtime of the checked program.
//
// Neither side imports the other. Each table is declared empty on one side and
// defined on the other under one symbol name, and the linker keeps the definition.
package host

import _ "unsafe" // for go:linkname

type (
	// Stacks locates the stacks of one thread.
	Stacks = goasanStacks
	// Syscall is a system call that Go code is about to make.
	Syscall = goasanSyscall
	// Hooks is the type of Tool.
	Hooks = goasanTool
)

// Go is defined by the patched runtime.
//
//go:linkname Go goasan_runtime
var Go goasanRuntime

// Tool is defined by package boot.
//
//go:linkname Tool goasan_tool
var Tool goasanTool

// Armed is defined as true by package armed.
//
//go:linkname Armed goasan_armed
var Armed bool
