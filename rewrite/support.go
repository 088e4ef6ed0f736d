package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/rewrite/flow"
)

// Global is a variable whose symbol must be enlarged to Padded bytes and aligned to 8.
type Global struct {
	Name         string
	Size, Padded int64
	label        string
}

func (r *rewriter) globals() (globals []Global) {
	for _, file := range r.Files {
		if name := r.baseName(file); strings.HasPrefix(name, "_") || name == "covervars.go" {
			continue
		}
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.GenDecl)
			for i := 0; ok && decl.Tok == token.VAR && i < len(decl.Specs); i++ {
				spec := decl.Specs[i].(*ast.ValueSpec)
				for _, name := range spec.Names {
					if v := r.Var(name); v != nil && r.canPadGlobal(v) && !flow.HasDirective(decl.Doc, "go:embed") && !flow.HasDirective(spec.Doc, "go:embed") {
						size, _ := r.SizeOf(v.Type())
						globals = append(globals, Global{v.Name(), size, (size + min(max(size/16, 32), 2048) + 7) &^ 7, r.declared(v)})
					}
				}
			}
		}
	}
	return globals
}

// canPadGlobal leaves out strings, which -X may resize, and variables that no pointer can reach.
func (r *rewriter) canPadGlobal(v *types.Var) bool {
	const largest = 1 << 30
	size, _ := r.SizeOf(v.Type())
	t := v.Type().Underlying()
	isData := flow.Is[*types.Array](t) || flow.Is[*types.Struct](t) || flow.Is[*types.Basic](t) && !flow.IsString(t)
	return isData && v.Name() != "_" && size > 0 && size < largest && !r.IsExternal(v) && (v.Exported() || r.IsAddressed(v))
}

const reachedName = "_goasanReached"

// support returns the file that declares what the rewritten files share.
func (r *rewriter) support(globals []Global) []byte {
	var decls, init strings.Builder
	if r.FreeVar != "" {
		fmt.Fprintf(&decls, "var %s = [1]struct{}{}\n", r.FreeVar)
	}
	if len(globals) > 0 {
		fmt.Fprintf(&decls, "var _goasanGlobals = [...]%s.Global{\n", guardName)
		for _, g := range globals {
			fmt.Fprintf(&decls, "\t{%s.Pointer(&%s), %d, %d, %q},\n", shadowName, g.Name, g.Size, g.Padded, g.label)
		}
		decls.WriteString("}\n")
		fmt.Fprintf(&init, "\t%s.Globals(_goasanGlobals[:])\n", guardName)
	}
	if r.CountSites && len(r.lines) > 0 {
		var keys strings.Builder
		for _, line := range r.lines {
			keys.WriteString(line.Key(r.Types.Path()) + "\n")
		}
		fmt.Fprintf(&decls, "var %s [%d]%s.Flag\n", reachedName, len(r.lines), guardName)
		fmt.Fprintf(&init, "\t%s.Sites(%q, %s[:])\n", guardName, keys.String(), reachedName)
	}
	if init.Len() > 0 {
		fmt.Fprintf(&decls, "func init() {\n%s}\n", &init)
	}
	imports := ""
	if r.UsesUnsafe {
		imports += fmt.Sprintf("import _ %q\n", rtsource.Module+"/armed")
	}
	if r.CheapChecks {
		// The checks in another package's generic code are inlined here only if their own packages are imported.
		imports += fmt.Sprintf("import (_ %q; _ %q)\n", Imports[shadowName], Imports[guardName])
	}
	if len(globals) > 0 {
		imports += fmt.Sprintf("import %s %q\n", shadowName, Imports[shadowName])
	}
	if init.Len() > 0 {
		imports += fmt.Sprintf("import %s %q\n", guardName, Imports[guardName])
	}
	return fmt.Appendf(nil, "package %s\n\n%s\n%s", r.Types.Name(), imports, &decls)
}
