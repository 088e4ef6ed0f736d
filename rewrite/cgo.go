package rewrite

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// cCall checks the conversions between Go and C strings, which run unchecked in the Go runtime.
func (w *walker) cCall(call *ast.CallExpr, name string, args []operand) {
	w.noteUnsafeLine(call)
	if len(args) == 0 || flow.Is[*types.Tuple](w.Info.TypeOf(args[0].Expr)) || w.IsConstant(args[0].Expr) {
		return
	}
	pointer := &args[0]
	switch name {
	case "CString", "CBytes":
		w.whole(pointer, false)
	case "GoString", "GoStringN", "GoBytes":
		if w.isIgnored(call) {
			w.note(call, false, Ignored, "")
			return
		}
		w.note(call, false, Checked, "")
		site, bounds := w.site(pointer.Expr, 1, false), w.pointerBounds(pointer.Expr)
		if w.provokes() {
			w.wrap(pointer, guardName+".Provoked")
		}
		if name == "GoString" {
			if bounds != "" {
				w.wrap(pointer, guardName+".CStringIn", bounds, site)
			}
			w.wrap(pointer, guardName+".CString", site)
			return
		}
		if bounds != "" && name == "GoStringN" && w.isPure(args[1].Expr) {
			w.wrap(pointer, guardName+".BytesIn", w.asInt(args[1].Expr), bounds, site)
		}
		if w.IsConstant(args[1].Expr) {
			w.wrap(pointer, shadowName+".Spanning", w.asInt(args[1].Expr), site)
		} else {
			w.prepend(args[0].Pos(), shadowName+".Counted(")
			w.append(args[1].End(), ", "+site+")")
		}
	}
}

// shortcuts serve cgo's allocation wrappers from the arena, without a trip through C.
var shortcuts = map[string]struct {
	parameters int
	body       string
}{
	"cmalloc": {1, "if r1 = @.Malloc(uintptr(p0)); r1 != nil { return }"},
	"calloc":  {2, "if r1 = @.Calloc(uintptr(p0), uintptr(p1)); r1 != nil { return }"},
	"realloc": {2, "var done bool; if r1, done = @.Realloc(p0, uintptr(p1)); done { return }"},
	"free":    {1, "@.Free(p0); return"},
}

// cgoWrappers edits the functions that cgo has generated for each C function.
func (w *walker) cgoWrappers(file *ast.File) {
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Body == nil || !flow.HasDirective(fn.Doc, "go:cgo_unsafe_args") {
			continue
		}
		_, name, _ := strings.Cut(fn.Name.Name[1:], "_")
		if shortcut, ok := shortcuts[name]; ok && fn.Type.Params.NumFields() == shortcut.parameters {
			w.append(fn.Body.Lbrace+1, " if "+bridgeName+".Active() { "+strings.ReplaceAll(shortcut.body, "@", bridgeName)+" };")
		} else if w.Provoke {
			w.provokeInWrapper(fn)
		}
	}
}

// provokeInWrapper strikes just before C runs. Any earlier, the caller would
// still be holding the owner of an argument.
func (w *walker) provokeInWrapper(fn *ast.FuncDecl) {
	hidesGoMemory, pointers := "0 != 0", ""
	for param := range w.Info.Defs[fn.Name].(*types.Func).Signature().Params().Variables() {
		if flow.Is[*types.Pointer](param.Type()) || flow.IsBasic(param.Type(), types.UnsafePointer) {
			pointers += ", uintptr(" + shadowName + ".Pointer(" + param.Name() + "))"
		} else if t := param.Type().Underlying(); flow.IsBasic(t, types.Uintptr) || flow.IsBasic(t, types.Uint64) || flow.IsBasic(t, types.Int64) {
			hidesGoMemory += " || " + shadowName + ".InGoHeap(uintptr(" + param.Name() + "))"
		}
	}
	w.append(fn.Body.Lbrace+1, " _goasanLost := "+guardName+".ProvokeCall("+hidesGoMemory+pointers+");")
	w.append(fn.Body.List[len(fn.Body.List)-1].Pos(), guardName+".Returned(_goasanLost); ")
}
