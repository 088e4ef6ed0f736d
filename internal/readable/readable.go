// Package readable turns the rewriter's output, which crowds its additions onto
// the original lines, into gofmt-clean source that still reports those lines.
package readable

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/goasan/goasan/rewrite"
)

// Format returns the rewritten source of the file at path in gofmt's layout.
// With needsGo121 set, the file also asks for the language version of the checks.
func Format(path string, rewritten []byte, needsGo121 bool) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, rewritten, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	split := fset.File(file.FileStart).Offset(headerEnd(file))
	header, err := tidyHeader(withoutLineDirectives(fset, file, rewritten, 0, split), needsGo121)
	if err != nil {
		return nil, err
	}
	formatted, err := format.Source(slices.Concat(bytes.TrimSpace(header), withoutLineDirectives(fset, file, rewritten, split, len(rewritten))))
	if err != nil {
		return nil, err
	}
	var wanted []token.Position
	eachAnchor(file, func(n ast.Node) { wanted = append(wanted, fset.Position(n.Pos())) })
	if formatted, err = restoreLines(formatted, wanted); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return format.Source(formatted)
}

func headerEnd(file *ast.File) token.Pos {
	end := file.Name.End()
	for _, decl := range file.Decls {
		if isImport(decl) {
			end = decl.End()
		}
	}
	return end
}

func isImport(n ast.Node) bool {
	decl, ok := n.(*ast.GenDecl)
	return ok && decl.Tok == token.IMPORT
}

func withoutLineDirectives(fset *token.FileSet, file *ast.File, source []byte, start, end int) (kept []byte) {
	for _, group := range file.Comments {
		for _, c := range group.List {
			at := fset.PositionFor(c.Pos(), false)
			if start <= at.Offset && at.Offset < end && (strings.HasPrefix(c.Text, "/*line ") || strings.HasPrefix(c.Text, "//line ") && at.Column == 1) {
				kept, start = append(kept, source[start:at.Offset]...), at.Offset+len(c.Text)
			}
		}
	}
	return append(kept, source[start:end]...)
}

// tidyHeader gathers the runtime's imports into a block after the file's own.
// dst keeps each comment with its node, which matters above import "C"; it is too
// slow for more than the header.
func tidyHeader(header []byte, needsGo121 bool) ([]byte, error) {
	file, err := decorator.Parse(header)
	if err != nil {
		return nil, err
	}
	added := &dst.GenDecl{Tok: token.IMPORT, Lparen: true, Rparen: true}
	added.Decs.Before = dst.EmptyLine
	file.Decls = slices.DeleteFunc(file.Decls, func(decl dst.Decl) bool {
		imports := decl.(*dst.GenDecl)
		if len(imports.Specs) != 1 || imports.Specs[0].(*dst.ImportSpec).Name == nil || rewrite.Imports[imports.Specs[0].(*dst.ImportSpec).Name.Name] == "" {
			return false
		}
		added.Specs = append(added.Specs, imports.Specs[0])
		imports.Specs[0].Decorations().Before = dst.NewLine
		file.Decs.Name.Append(imports.Decs.End...) // a comment on the package clause
		return true
	})
	if added.Specs != nil {
		file.Decls = append(file.Decls, added)
	}
	if needsGo121 {
		file.Decs.Start = requireGo121(file.Decs.Start)
	}
	var out bytes.Buffer
	err = decorator.Fprint(&out, file)
	return out.Bytes(), err
}

// requireGo121 adds go1.21 to the build constraint in the comments that open a file.
func requireGo121(comments dst.Decorations) dst.Decorations {
	var modern, legacy constraint.Expr = nil, &constraint.TagExpr{Tag: "go1.21"}
	comments = slices.DeleteFunc(comments, func(line string) bool {
		e, err := constraint.Parse(line)
		if err == nil && constraint.IsGoBuild(line) {
			modern = &constraint.AndExpr{X: &constraint.TagExpr{Tag: "go1.21"}, Y: e}
		} else if err == nil {
			legacy = &constraint.AndExpr{X: legacy, Y: e}
		}
		return err == nil
	})
	if modern == nil {
		modern = legacy
	}
	return slices.Concat(dst.Decorations{"//go:build " + modern.String(), "\n"}, comments)
}

// eachAnchor visits the nodes that formatting neither adds, removes nor reorders.
func eachAnchor(file *ast.File, visit func(ast.Node)) {
	for _, decl := range file.Decls {
		ast.Inspect(decl, func(n ast.Node) bool {
			switch n.(type) {
			case *ast.EmptyStmt, *ast.BlockStmt:
			case ast.Decl, ast.Stmt, *ast.Ident, *ast.BasicLit:
				if isImport(n) {
					return false
				}
				visit(n)
			}
			return true
		})
	}
}

// restoreLines adds a line directive wherever an anchor is no longer on the line that it should report.
func restoreLines(formatted []byte, wanted []token.Position) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", formatted, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var anchors []ast.Node
	eachAnchor(file, func(n ast.Node) { anchors = append(anchors, n) })
	if len(anchors) != len(wanted) {
		return nil, errors.New("formatting changed the program")
	}
	var out []byte
	lines, copied, lastLine := fset.File(file.FileStart), 0, 0
	var current token.Position // the file, and how far its lines are ahead
	for i, n := range anchors {
		at, want := fset.Position(n.Pos()), wanted[i]
		startsLine := at.Line > lastLine
		if lastLine = at.Line; isMultiLineLiteral(n) {
			lastLine = fset.Position(n.End()).Line
		}
		if !startsLine || want.Filename == current.Filename && want.Line == at.Line+current.Line {
			continue
		}
		current = token.Position{Filename: want.Filename, Line: want.Line - at.Line}
		// Inside a declaration's comment the directive would be moved, or would detach another.
		line, blank := at.Line, ""
		if doc, isDeclaration := docOf(n); isDeclaration && at.Column == 1 {
			if blank = "\n"; doc != nil {
				line = fset.Position(doc.Pos()).Line
			}
		}
		offset := lines.Offset(lines.LineStart(line))
		out = fmt.Appendf(append(out, formatted[copied:offset]...), "%s//line %s:%d\n%s", blank, want.Filename, max(line+current.Line-len(blank), 1), blank)
		copied = offset
	}
	return append(out, formatted[copied:]...), nil
}

func isMultiLineLiteral(n ast.Node) bool {
	literal, ok := n.(*ast.BasicLit)
	return ok && strings.Contains(literal.Value, "\n")
}

func docOf(n ast.Node) (doc *ast.CommentGroup, isDeclaration bool) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Doc, true
	case *ast.GenDecl:
		return n.Doc, true
	}
	return nil, false
}
