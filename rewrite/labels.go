package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
)

// jumps is the set of ways in which a label is used.
type jumps int

const (
	byGoto jumps = 1 << iota
	byBreakOrContinue
)

func jumpOf(tok token.Token) jumps {
	if tok == token.GOTO {
		return byGoto
	}
	return byBreakOrContinue
}

// labelNames are a label's names in the copy of the code being written; "" is its own.
// They differ when a block comes between a label and its loop.
type labelNames struct{ forGoto, forLoop string }

func (w *walker) branch(s *ast.BranchStmt) {
	if s.Label == nil {
		return
	}
	names := w.fn.labels[w.Info.Uses[s.Label]]
	name := names.forGoto
	if s.Tok != token.GOTO && names.forLoop != "" {
		name = names.forLoop
	}
	if name != "" {
		w.replace(s.Label, name)
	}
}

func (w *walker) labeled(s *ast.LabeledStmt) {
	w.memory.checked = nil
	switch inner := s.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		w.loop(inner, s)
		return
	case *ast.SwitchStmt, *ast.TypeSwitchStmt:
		w.switchStatement(inner, token.NoPos)
	default:
		w.statement(inner)
		w.markReached(inner)
	}
	w.keepLabel(s)
}

func (w *walker) labelOf(s *ast.LabeledStmt) types.Object { return w.Info.Defs[s.Label] }

func (w *walker) keepLabel(s *ast.LabeledStmt) {
	if name := w.fn.labels[w.labelOf(s)].forGoto; name != "" {
		w.replace(s.Label, name)
	}
}

// detachLabel leaves a label in place only if a goto needs it, since its loop is moving into a block.
func (w *walker) detachLabel(s *ast.LabeledStmt) {
	if w.fn.jumps[w.labelOf(s)]&byGoto != 0 {
		w.keepLabel(s)
	} else {
		w.edits = append(w.edits, w.replacement(s.Pos(), s.Colon+1, ""))
	}
}

// relabel gives a copy of a loop a label of its own, and returns that label's declaration.
func (w *walker) relabel(s *ast.LabeledStmt) string {
	if s == nil || w.fn.jumps[w.labelOf(s)]&byBreakOrContinue == 0 {
		return ""
	}
	names := w.fn.labels[w.labelOf(s)]
	names.forLoop = w.fresh(s.Label.Name)
	w.fn.labels[w.labelOf(s)] = names
	return names.forLoop + ": "
}

// renameInnerLabels gives the labels inside a loop new names for one copy of it.
func (w *walker) renameInnerLabels(loop ast.Stmt) {
	for n := range ast.Preorder(loop) {
		if s, ok := n.(*ast.LabeledStmt); ok && s.Label.Name != "_" {
			w.fn.labels[w.labelOf(s)] = labelNames{forGoto: w.fresh(s.Label.Name)}
		}
	}
}
