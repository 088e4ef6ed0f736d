package rewrite

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// edit replaces source[start:end] with text; most edits only insert.
type edit struct {
	start, end int
	text       string
	// rank orders the edits at one offset: what closes an earlier expression comes
	// first, innermost first; then what opens the next, outermost first.
	rank int
}

const (
	openingRank   = 1 << 40
	replacingRank = 1 << 41
)

// buffer collects the edits to one file.
type buffer struct {
	file   *token.File
	source []byte
	edits  []edit
	serial int
	// renames apply to every piece of text that is rendered. They are sorted.
	renames []edit
}

// prepend inserts text at pos, before whatever was prepended there earlier.
func (b *buffer) prepend(pos token.Pos, text string) {
	at := b.file.Offset(pos)
	if at > 0 && b.source[at-1] >= 'a' && b.source[at-1] <= 'z' {
		text = " " + text // after a keyword
	}
	b.serial++
	b.edits = append(b.edits, edit{at, at, text, openingRank - b.serial})
}

// append inserts text at pos, after whatever was appended there earlier.
func (b *buffer) append(pos token.Pos, text string) {
	at := b.file.Offset(pos)
	b.serial++
	b.edits = append(b.edits, edit{at, at, text, b.serial})
}

func (b *buffer) surround(n ast.Node, before, after string) {
	b.prepend(n.Pos(), before)
	b.append(n.End(), after)
}

func (b *buffer) replacement(from, to token.Pos, text string) edit {
	at := b.file.Offset(from)
	if at > 0 && b.source[at-1] >= 'a' && b.source[at-1] <= 'z' {
		text = " " + text
	}
	return edit{at, b.file.Offset(to), text, replacingRank}
}

func (b *buffer) replace(n ast.Node, text string) {
	b.edits = append(b.edits, b.replacement(n.Pos(), n.End(), text))
}

// take removes the edits made since there were mark of them, and returns n with them applied.
func (b *buffer) take(mark int, n ast.Node) string {
	text := b.render(b.file.Offset(n.Pos()), b.file.Offset(n.End()), b.edits[mark:])
	b.edits = b.edits[:mark]
	return text
}

func (b *buffer) render(start, end int, edits []edit) string {
	first, _ := slices.BinarySearchFunc(b.renames, start, func(e edit, at int) int { return cmp.Compare(e.start, at) })
	edits = slices.Clone(edits)
	for _, rename := range b.renames[first:] {
		if rename.start >= end {
			break
		}
		rename.rank++
		edits = append(edits, rename)
	}
	slices.SortFunc(edits, func(x, y edit) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.rank, y.rank)) })
	var out strings.Builder
	for _, e := range edits {
		if e.start < start {
			continue // a rename inside replaced text
		}
		out.Write(b.source[start:e.start])
		out.WriteString(e.text)
		start = e.end
	}
	out.Write(b.source[start:end])
	return out.String()
}

// oneLine strips comments, line directives among them, and line breaks from an expression.
func oneLine(expression string) string {
	if !strings.Contains(expression, "\n") && !strings.Contains(expression, "/*") {
		return expression
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(expression)), []byte(expression), nil, 0)
	var tokens []string
	for _, tok, literal := s.Scan(); tok != token.EOF; _, tok, literal = s.Scan() {
		if literal == "" || tok == token.SEMICOLON {
			literal = tok.String()
		}
		tokens = append(tokens, literal)
	}
	return strings.TrimSuffix(strings.Join(tokens, " "), " ;")
}
