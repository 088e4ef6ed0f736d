package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/goasan/goasan/rewrite/flow"
)

// walker rewrites one file.
type walker struct {
	*rewriter
	buffer
	at           token.Pos // for the message if rewriting fails
	ignoredLines map[int]bool
	names        int

	fn       *function
	eval     *evaluation
	memory   memory
	literals map[*ast.FuncLit][]edit
	padding  padding
	// unsafeLines are those of the current statement.
	unsafeLines []int
}

// function describes the innermost function being rewritten.
type function struct {
	// small functions may be inlined, so their checks must cost the inliner little.
	small bool
	// keepsInlining is set if inlining the function may decide what escapes.
	keepsInlining bool
	generic       bool
	hasDefer      bool
	nosplit       bool
	ignored       bool
	// walksArguments is set for //go:cgo_unsafe_args, whose parameters are one block.
	walksArguments bool
	returnsBytes   bool
	jumps          map[types.Object]jumps
	labels         map[types.Object]labelNames
	versionDepth   int
	checks         int
}

func (w *walker) declarations(file *ast.File) {
	for _, decl := range file.Decls {
		w.at = decl.Pos()
		w.planPadding(decl)
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body != nil {
				signature := w.Info.Defs[decl.Name].Type().(*types.Signature)
				w.fn = &function{
					generic:        signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0,
					nosplit:        flow.HasDirective(decl.Doc, "go:nosplit"),
					ignored:        flow.HasDirective(decl.Doc, ignoreDirective),
					walksArguments: flow.HasDirective(decl.Doc, "go:cgo_unsafe_args"),
					small:          !flow.HasDirective(decl.Doc, "go:noinline"),
				}
				w.body(decl.Type, decl.Body, 130)
			}
		case *ast.GenDecl:
			w.fn = &function{ignored: flow.HasDirective(decl.Doc, ignoreDirective)}
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR {
					w.memory = memory{}
					w.evaluateInPlace(func() { w.loadAll(spec.Values) })
				}
			}
			// Initializers always run.
			for _, line := range w.unsafeLines {
				w.lines[line].Always = true
			}
			w.unsafeLines = nil
		}
	}
}

func (w *walker) literal(lit *ast.FuncLit) {
	// The statement around a literal may be visited twice, but the literal only once.
	if edits, ok := w.literals[lit]; ok {
		w.edits = append(w.edits, edits...)
		return
	}
	mark, fn, eval, known, lines := len(w.edits), w.fn, w.eval, w.memory, w.unsafeLines
	w.fn, w.unsafeLines = &function{small: true, generic: fn.generic, ignored: fn.ignored}, nil
	w.body(lit.Type, lit.Body, 260)
	w.fn, w.eval, w.memory, w.unsafeLines = fn, eval, known, lines
	w.literals[lit] = slices.Clone(w.edits[mark:])
}

// body rewrites a function that the compiler may inline if it has at most inlinableNodes.
func (w *walker) body(signature *ast.FuncType, body *ast.BlockStmt, inlinableNodes int) {
	w.memory = memory{}
	w.describeFunction(signature, body, inlinableNodes)
	w.append(body.Lbrace+1, w.enterFunction(signature)+w.provokeOnEntry(signature))
	if last := len(w.edits) - 1; w.edits[last].text == "" {
		w.edits = w.edits[:last]
	}
	w.statements(body.List)
}

func (w *walker) describeFunction(signature *ast.FuncType, body *ast.BlockStmt, inlinableNodes int) {
	fn, nodes := w.fn, 0
	fn.jumps, fn.labels = map[types.Object]jumps{}, map[types.Object]labelNames{}
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil:
			return false
		case *ast.FuncLit:
			fn.keepsInlining = true
			return false
		case *ast.DeferStmt:
			fn.hasDefer, fn.small = true, false
		case *ast.GoStmt:
			fn.small = false
		case *ast.BranchStmt:
			if n.Label != nil {
				fn.jumps[w.Info.Uses[n.Label]] |= jumpOf(n.Tok)
			}
		case ast.Expr:
			nodes++
			tv := w.Info.Types[n]
			return tv.Value == nil && !tv.IsType()
		}
		nodes++
		return true
	})
	fn.small = fn.small && nodes <= inlinableNodes
	for _, field := range signature.Params.List {
		t := w.TypeOf(field.Type)
		fn.keepsInlining = fn.keepsInlining || flow.Is[*types.Signature](t) || flow.Is[*types.Interface](t)
	}
	for i := 0; signature.Results != nil && i < len(signature.Results.List); i++ {
		t := w.Info.TypeOf(signature.Results.List[i].Type)
		fn.keepsInlining = fn.keepsInlining || flow.HasPointers(t)
		fn.returnsBytes = fn.returnsBytes || isBytes(flow.Core(t))
	}
	fn.keepsInlining = fn.keepsInlining && fn.small
}

func isBytes(t types.Type) bool {
	return flow.Is[*types.Slice](t) && flow.IsBasic(flow.Core(flow.Elem(t)), types.Byte)
}

// fresh returns a name that the program does not use.
func (w *walker) fresh(stem string) string {
	w.names++
	return fmt.Sprintf("_goasan%s%d", stem, w.names)
}

// lineDirective makes the text after it count as being at pos.
func (w *walker) lineDirective(pos token.Pos) string {
	p := w.fset.Position(pos)
	return fmt.Sprintf(" /*line :%d:%d*/", p.Line, max(p.Column, 1))
}

func (w *walker) line(pos token.Pos) int { return w.fset.Position(pos).Line }

// declared names v and where it was declared, for a report.
func (r *rewriter) declared(v *types.Var) string {
	at := r.fset.Position(v.Pos())
	return fmt.Sprintf("'%s' (%s:%d)", v.Name(), baseOf(at.Filename), at.Line)
}
