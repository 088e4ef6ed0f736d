package flow

import (
	"go/ast"
	"go/types"
)

// A type is forged if unsafe code may have made a pointer to it, or a slice of
// it. A type that is not, and that no other package would cast to, can only lie
// in an ordinary Go allocation.

func (a *Analysis) findForgedTypes() {
	for _, name := range a.Types.Scope().Names() {
		// Importers may cast to any exported type that could live in C memory or a file.
		if t, ok := a.Types.Scope().Lookup(name).(*types.TypeName); ok && (t.Exported() && !holdsGoOnly(t.Type(), nil) || IsC(t.Type())) {
			a.forge(t.Type())
		}
	}
	for c := range a.syntax.Root().Preorder((*ast.CallExpr)(nil)) {
		a.forgeCall(c.Node().(*ast.CallExpr))
	}
	for fn := range a.funcs {
		if a.IsAssembly(fn) || IsCgoName(fn.Name()) {
			a.UsesUnsafe = a.UsesUnsafe || IsCgoName(fn.Name())
			for _, v := range parameters(fn) {
				a.forgeBehind(Elem(Core(v.Type())))
			}
			for v := range fn.Signature().Results().Variables() {
				a.forgeBehind(v.Type())
			}
		}
	}
	// Generic unsafe code forges whatever it is instantiated with.
	for name, instance := range a.Info.Instances {
		if pkg := a.Info.Uses[name].Pkg(); pkg == a.Types && a.UsesUnsafe || a.importedFact(pkg, factUnsafe) {
			for t := range instance.TypeArgs.Types() {
				a.forge(t)
			}
		}
	}
}

func (a *Analysis) forgeCall(call *ast.CallExpr) {
	if IsBasic(a.TypeOf(call), types.UnsafePointer) {
		a.UsesUnsafe = true
	}
	switch a.Builtin(call) {
	case "Slice", "String", "StringData":
		a.UsesUnsafe = true
		a.forgeBehind(a.Info.TypeOf(call))
	}
	operand, ok := a.Conversion(call)
	if !ok {
		return
	}
	switch to, from := a.TypeOf(call), a.TypeOf(operand); {
	case IsBasic(to, types.UnsafePointer):
		// The pointers inside the operand's memory can now be overwritten.
		a.forgeBehind(Elem(from))
		a.exposeFields(Elem(from))
	case IsBasic(from, types.UnsafePointer) && !IsBasic(to, types.Uintptr):
		a.UsesUnsafe = true
		a.forgeBehind(a.Info.TypeOf(call))
	case Is[*types.Pointer](to) && Is[*types.Pointer](from) && !types.Identical(to, from):
		a.forge(Elem(to))
		a.exposeFields(Elem(from))
	case Is[*types.Struct](to):
		a.exposeFields(to)
	}
}

// forge marks t and everything that can be reached from it.
func (a *Analysis) forge(t types.Type) {
	if t = origin(t); a.forged.Set(t, true) != nil {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			a.forge(field.Type())
		}
	case *types.Pointer, *types.Slice, *types.Array:
		a.forge(Elem(u))
	}
}

// forgeBehind marks what the pointers and slices in a value of type t refer to.
func (a *Analysis) forgeBehind(t types.Type) {
	switch u := Core(t).(type) {
	case *types.Struct:
		for field := range u.Fields() {
			a.forgeBehind(field.Type())
		}
	case *types.Array:
		a.forgeBehind(u.Elem())
	case *types.Pointer, *types.Slice:
		a.forge(Elem(u))
	}
}

// exposeFields marks the fields of t as written in ways that name none of them.
func (a *Analysis) exposeFields(t types.Type) {
	switch u := Core(t).(type) {
	case *types.Struct:
		for field := range u.Fields() {
			a.dirty[field.Origin()] = true
			a.exposeFields(field.Type())
		}
	case *types.Array:
		a.exposeFields(u.Elem())
	}
}

// origin treats all instances of a generic type as one.
func origin(t types.Type) types.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Origin()
	}
	return types.Unalias(t)
}

// IsTrusted reports whether every pointer to t, and every slice of it, refers to ordinary Go memory.
func (a *Analysis) IsTrusted(t types.Type) bool {
	trusted, ok := a.trusted[t]
	if !ok {
		trusted = !a.trustsNothing && !a.forgesAnyType && !a.isForged(t) && holdsGoOnly(t, a.Types)
		a.trusted[t] = trusted
	}
	return trusted
}

func (a *Analysis) isForged(t types.Type) bool {
	if array, ok := t.Underlying().(*types.Array); ok && a.isForged(array.Elem()) || a.forged.At(origin(t)) != nil || IsC(t) {
		return true
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && a.importedFact(named.Obj().Pkg(), factForged+named.Obj().Name())
}

// holdsGoOnly reports whether t leads to a map, channel, function or interface,
// which only Go's own memory may hold, or to a type that only package owner can name.
func holdsGoOnly(t types.Type, owner *types.Package) bool {
	seen := map[types.Type]bool{}
	var holds func(types.Type) bool
	holds = func(t types.Type) bool {
		t = types.Unalias(t)
		if Is[*types.TypeParam](t) || seen[origin(t)] || IsC(t) {
			return false
		}
		if named, ok := t.(*types.Named); ok {
			seen[named.Origin()] = true
			if owner != nil && named.Obj().Pkg() == owner && !named.Obj().Exported() {
				return true
			}
		}
		switch u := t.Underlying().(type) {
		case *types.Basic:
			return false
		case *types.Pointer, *types.Slice, *types.Array:
			return holds(Elem(u))
		case *types.Struct:
			for field := range u.Fields() {
				if holds(field.Type()) {
					return true
				}
			}
			return false
		}
		return true
	}
	return holds(t)
}
