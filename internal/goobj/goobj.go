// Package goobj makes two small changes to the archives that the Go compiler writes.
package goobj

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// AppendMember adds an object file to an archive.
func AppendMember(archive, object string) error {
	contents, err := os.ReadFile(object)
	if err != nil {
		return err
	}
	existing, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	existing = fmt.Appendf(existing, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", filepath.Base(object), 0, 0, 0, 0o644, len(contents), contents)
	return os.WriteFile(archive, append(existing, make([]byte, len(contents)%2)...), 0o666)
}

// The layout of an object file, as in cmd/internal/goobj.
const (
	magic       = "\x00go120ld"
	blockTable  = len(magic) + 8 + 4 // after a fingerprint and flags
	symbolBlock = 3                  // then two of hashed symbols, then those outside the package
	lastBlock   = 6
	symbolSize  = 21
	sizeField   = 13
	alignField  = 17
)

var errFormat = errors.New("this Go toolchain is not supported: its object files have a new format")

// Growth is a symbol's size and what it should become.
type Growth struct{ From, To int64 }

// Enlarge gives the named data symbols more room, which the linker fills with
// zeros, and aligns them to 8 bytes.
func Enlarge(archive string, symbols map[string]Growth) error {
	contents, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	object, err := compiledObject(contents)
	if err != nil {
		return err
	}
	word := func(at uint32) uint32 { return binary.LittleEndian.Uint32(object[at:]) }
	block := func(i int) uint32 { return word(uint32(blockTable + 4*i)) }
	found := 0
	for at := block(symbolBlock); at < block(lastBlock+1); at += symbolSize {
		growth, ok := symbols[string(object[word(at+4):][:word(at)])]
		if !ok {
			continue
		}
		if int64(word(at+sizeField)) != growth.From {
			return errFormat
		}
		binary.LittleEndian.PutUint32(object[at+sizeField:], uint32(growth.To))
		binary.LittleEndian.PutUint32(object[at+alignField:], max(word(at+alignField), 8))
		found++
	}
	if found != len(symbols) {
		return errFormat
	}
	return os.WriteFile(archive, contents, 0o666)
}

// compiledObject returns the part of an archive that holds the compiler's symbols.
func compiledObject(archive []byte) ([]byte, error) {
	const headerSize = 60
	for rest := bytes.TrimPrefix(archive, []byte("!<arch>\n")); len(rest) >= headerSize; {
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[48:58])))
		if err != nil || size < 0 || headerSize+size > len(rest) {
			break
		}
		member := rest[headerSize:][:size]
		if start := bytes.Index(member, []byte("\n!\n"+magic)); bytes.HasPrefix(rest, []byte("_go_.o")) && start >= 0 {
			return member[start+3:], nil
		}
		rest = rest[min(headerSize+size+size%2, len(rest)):]
	}
	return nil, errFormat
}

// SymbolName returns the linker's name for a package-level variable.
func SymbolName(importPath, name string) string {
	var escaped strings.Builder
	lastSlash := strings.LastIndex(importPath, "/")
	for i := range len(importPath) {
		if c := importPath[i]; c <= ' ' || c == '.' && i > lastSlash || c == '%' || c == '"' || c >= 0x7f {
			fmt.Fprintf(&escaped, "%%%02x", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String() + "." + name
}
