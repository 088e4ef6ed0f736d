package sys

import "unsafe"

// File is an open descriptor.
type File uintptr

const (
	atCurrentDir = ^uintptr(99)
	openAppend   = 0x1 | 0x40 | 0x400
	closeOnExec  = 0x80000
	seekEnd      = 2
)

// Open opens path for reading.
func Open(path string) (File, bool) { return open(path, 0) }

func open(path string, flags uintptr) (File, bool) {
	name := []byte(path + "\x00")
	fd := withBuffer(SysOpenat, atCurrentDir, name, flags|closeOnExec, 0o666)
	return File(fd), Errno(fd) == 0
}

// withBuffer is nosplit so that a buffer on the stack cannot move under the kernel.
//
//go:nosplit
//go:noinline
func withBuffer(number, first uintptr, buffer []byte, third, fourth uintptr) uintptr {
	return Syscall(number, first, uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), third, fourth, 0, 0)
}

// Close closes f.
func (f File) Close() { Syscall(SysClose, uintptr(f), 0, 0, 0, 0, 0) }

// Size returns the length of f.
func (f File) Size() uintptr { return Syscall(SysLseek, uintptr(f), 0, seekEnd, 0, 0, 0) }

// ReadAt fills as much of buffer as f has at offset, and returns that part.
func (f File) ReadAt(buffer []byte, offset uintptr) []byte {
	done := uintptr(0)
	for done < uintptr(len(buffer)) {
		n := withBuffer(SysPread, uintptr(f), buffer[done:], uintptr(len(buffer))-done, offset+done)
		if n == 0 || Errno(n) != 0 {
			break
		}
		done += n
	}
	return buffer[:done]
}

// ReadFile returns the contents of path, which may be a file of unknown size under /proc.
func ReadFile(path string) (string, bool) {
	f, ok := Open(path)
	if !ok {
		return "", false
	}
	defer f.Close()
	var all []byte
	for buffer := make([]byte, 32<<10); ; {
		part := f.ReadAt(buffer, uintptr(len(all)))
		if all = append(all, part...); len(part) < len(buffer) {
			return string(all), true
		}
	}
}

// AppendFile adds s to the end of path, creating it if need be.
func AppendFile(path, s string) bool {
	f, ok := open(path, openAppend)
	if !ok {
		return false
	}
	defer f.Close()
	return Write(uintptr(f), s) == 0
}

// IsTerminal reports whether fd is a terminal.
//
//go:nosplit
//go:noinline
func IsTerminal(fd uintptr) bool {
	const getAttributes = 0x5401
	var termios [64]byte
	return Syscall(SysIoctl, fd, getAttributes, uintptr(unsafe.Pointer(&termios)), 0, 0, 0) == 0
}
