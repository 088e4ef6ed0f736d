// Package cdebug turns the DWARF of a binary's C code into a linetable.
package cdebug

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"

	"github.com/goasan/goasan/internal/rt/linetable"
)

// AppendLineTable adds the table to the end of a linked binary, where the loader ignores it.
func AppendLineTable(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	b := &builder{offsets: map[string]uint32{"": 0}, frames: make([]linetable.Frame, 1)}
	b.strings.WriteByte(0)
	if file.Section(".debug_line") != nil {
		if b.data, err = file.DWARF(); err == nil {
			err = b.readUnits()
		}
		if err != nil {
			return fmt.Errorf("reading the debug information of the C code: %w", err)
		}
	}
	symbols, _ := file.Symbols() // a stripped binary has none, and its frames no names
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(b.encode(symbols))
	return errors.Join(err, out.Close())
}

// span is code that belongs to a frame.
type span struct {
	lo, hi uint32
	frame  uint32
}

type builder struct {
	data    *dwarf.Data
	rows    []linetable.Row
	frames  []linetable.Frame
	spans   []span // outer frames before the calls inlined into them
	strings bytes.Buffer
	offsets map[string]uint32
	names   map[dwarf.Offset]string
}

func (b *builder) intern(s string) uint32 {
	offset, ok := b.offsets[s]
	if !ok {
		offset = uint32(b.strings.Len())
		b.offsets[s] = offset
		b.strings.WriteString(s + "\x00")
	}
	return offset
}

func (b *builder) readUnits() error {
	const languageGo = 0x16
	b.names = map[dwarf.Offset]string{}
	for entries := b.data.Reader(); ; {
		unit, err := entries.Next()
		if unit == nil || err != nil {
			return err
		}
		lines, err := b.data.LineReader(unit)
		if language, _ := unit.Val(dwarf.AttrLanguage).(int64); language == languageGo || lines == nil || err != nil {
			entries.SkipChildren()
			continue
		}
		if err := b.readLines(lines); err != nil {
			return err
		}
		if unit.Children {
			if err := b.readFunctions(entries, lines.Files(), 0); err != nil {
				return err
			}
		}
	}
}

func (b *builder) readLines(lines *dwarf.LineReader) error {
	var (
		entry    dwarf.LineEntry
		lastFile *dwarf.LineFile
		file     uint32
	)
	for first := len(b.rows); ; {
		if err := lines.Next(&entry); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if entry.File != lastFile && entry.File != nil {
			lastFile, file = entry.File, b.intern(entry.File.Name)
		}
		row := linetable.Row{Address: uint32(entry.Address), File: file, Line: uint32(entry.Line)}
		switch last := len(b.rows) - 1; {
		case entry.EndSequence && last >= first && b.rows[first].Address == 0:
			b.rows = b.rows[:first] // code that the linker discarded
		case entry.EndSequence:
			b.rows = append(b.rows, linetable.Row{Address: row.Address})
			first = len(b.rows)
		case last >= first && b.rows[last].Address == row.Address:
			b.rows[last] = row
		case last < first || row.Line != 0 && (b.rows[last].File != row.File || b.rows[last].Line != row.Line):
			b.rows = append(b.rows, row)
		}
	}
}

// readFunctions reads the children of the entry that was just read.
func (b *builder) readFunctions(entries *dwarf.Reader, files []*dwarf.LineFile, parent uint32) error {
	for {
		entry, err := entries.Next()
		if entry == nil || entry.Tag == 0 || err != nil {
			return err
		}
		frame := parent
		switch entry.Tag {
		case dwarf.TagSubprogram:
			frame = b.addFrame(entry, files, 0)
		case dwarf.TagInlinedSubroutine:
			frame = b.addFrame(entry, files, parent)
		case dwarf.TagLexDwarfBlock, dwarf.TagNamespace:
		default:
			entries.SkipChildren()
			continue
		}
		if entry.Children {
			if err := b.readFunctions(entries, files, frame); err != nil {
				return err
			}
		}
	}
}

func (b *builder) addFrame(entry *dwarf.Entry, files []*dwarf.LineFile, parent uint32) uint32 {
	ranges, err := b.data.Ranges(entry)
	if err != nil || len(ranges) == 0 || ranges[0][0] == 0 {
		return parent
	}
	frame := linetable.Frame{Name: b.intern(b.name(entry)), Parent: parent}
	if i, ok := entry.Val(dwarf.AttrCallFile).(int64); ok && i < int64(len(files)) && files[i] != nil {
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		frame.CallFile, frame.CallLine = b.intern(files[i].Name), uint32(line)
	}
	index := uint32(len(b.frames))
	b.frames = append(b.frames, frame)
	for _, r := range ranges {
		b.spans = append(b.spans, span{uint32(r[0]), uint32(r[1]), index})
	}
	return index
}

// name follows an inlined or out-of-line copy to the declaration that has the name.
func (b *builder) name(entry *dwarf.Entry) string {
	if name, ok := entry.Val(dwarf.AttrName).(string); ok {
		return name
	}
	offset, ok := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
	if _, known := b.names[offset]; ok && !known {
		b.names[offset] = "?"
		entries := b.data.Reader()
		entries.Seek(offset)
		if declaration, _ := entries.Next(); declaration != nil {
			b.names[offset] = b.name(declaration)
		}
	}
	return cmp.Or(b.names[offset], "?")
}

func (b *builder) encode(symbols []elf.Symbol) []byte {
	// Functions without debug information still get their names.
	var named []span
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && !bytes.ContainsAny([]byte(s.Name), "./") {
			named = append(named, span{uint32(s.Value), uint32(s.Value + s.Size), uint32(len(b.frames))})
			b.frames = append(b.frames, linetable.Frame{Name: b.intern(s.Name)})
		}
	}
	rows := paint(b.rows, append(named, b.spans...))
	footer := linetable.Footer{Rows: uint64(len(rows)), Frames: uint64(len(b.frames)), Strings: uint64(b.strings.Len()), Magic: linetable.Magic}
	var out []byte
	words := func(values ...uint32) {
		for _, v := range values {
			out = binary.LittleEndian.AppendUint32(out, v)
		}
	}
	for _, r := range rows {
		words(r.Address, r.File, r.Line, r.Frame)
	}
	for _, f := range b.frames {
		words(f.Name, f.Parent, f.CallFile, f.CallLine)
	}
	out, _ = binary.Append(append(out, b.strings.Bytes()...), binary.LittleEndian, footer) // its size is fixed
	return out
}

// paint splits rows wherever a span starts or ends, and gives each row its innermost frame.
func paint(lines []linetable.Row, spans []span) []linetable.Row {
	// Where one sequence ends and the next starts, the start must come last.
	slices.SortFunc(lines, func(x, y linetable.Row) int {
		return cmp.Or(cmp.Compare(x.Address, y.Address), cmp.Compare(x.Line, y.Line))
	})
	addresses := make([]uint32, 0, len(lines)+2*len(spans))
	for _, line := range lines {
		addresses = append(addresses, line.Address)
	}
	for _, s := range spans {
		addresses = append(addresses, s.lo, s.hi)
	}
	slices.Sort(addresses)
	addresses = slices.Compact(addresses)
	rows, current := make([]linetable.Row, len(addresses)), linetable.Row{}
	for i, address := range addresses {
		for ; len(lines) > 0 && lines[0].Address <= address; lines = lines[1:] {
			current = lines[0]
		}
		rows[i], rows[i].Address = current, address
	}
	for _, s := range spans {
		for i := sort.Search(len(rows), func(i int) bool { return rows[i].Address >= s.lo }); rows[i].Address < s.hi; i++ {
			rows[i].Frame = s.frame
		}
	}
	return rows
}
