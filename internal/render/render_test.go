package render_test

import (
	"go/constant"
	"go/types"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
	"golang.org/x/tools/go/packages"

	"github.com/goasan/goasan/internal/render"
	"github.com/goasan/goasan/internal/result"
)

const hostile = "<script>{0}\"%\n::warning::x"

func rendered(t *testing.T, name string, r *result.Result) []byte {
	t.Helper()
	format, err := render.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	out, err := format(r, render.Context{Root: t.TempDir(), Version: "v1.0.0"})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func eventful() *result.Result {
	here := result.Frame{Function: "shop.Word", File: "a dir/codec.go", Line: 6, User: true, Local: true}
	stack := []result.Frame{{Function: "free"}, here, {Function: "runtime.main", File: "/go/src/runtime/proc.go", Line: 290}}
	r := &result.Result{
		Version:      result.Version,
		Packages:     []result.Package{{Path: "shop", Status: result.Failed, FailedTests: []result.FailedTest{{Name: hostile, Output: hostile}}}},
		Unchecked:    []result.Unchecked{{Package: "shop", Where: "sum.s", Reason: "assembly"}},
		Suppressions: []result.Suppression{{Where: "known.supp:1", Entry: hostile}},
	}
	for _, d := range []result.Disposition{result.New, result.Baselined, result.Suppressed, result.Ignored} {
		r.Findings = append(r.Findings, result.Finding{
			Kind: "heap-use-after-free", Fingerprint: string(d), Disposition: d, Place: here, Column: 3, Width: 4, Hits: 2,
			Tests: []result.Test{{Package: "shop", Name: hostile, Reproduce: hostile}}, Action: "READ of size 1", Text: hostile,
			Stack: stack, Related: []result.Related{{Title: "freed here", Stack: stack}},
		})
	}
	return r
}

// sarifSchema returns the OASIS schema, which a library holds in an unexported constant.
func sarifSchema(t *testing.T) string {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, reflect.TypeFor[sarif.Report]().PkgPath())
	if err != nil {
		t.Fatal(err)
	}
	return constant.StringVal(loaded[0].Types.Scope().Lookup("schema").(*types.Const).Val())
}

func TestSARIFFollowsItsSchema(t *testing.T) {
	schema := gojsonschema.NewStringLoader(sarifSchema(t))
	for _, r := range []*result.Result{{}, eventful()} {
		out := rendered(t, "sarif", r)
		verdict, err := gojsonschema.Validate(schema, gojsonschema.NewBytesLoader(out))
		if err != nil {
			t.Fatal(err)
		}
		if !verdict.Valid() {
			t.Errorf("%v\n%s", verdict.Errors(), out)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	if page := string(rendered(t, "html", eventful())); strings.Contains(page, "<script>") || !strings.Contains(page, "&lt;script&gt;") {
		t.Errorf("the page does not escape its text:\n%s", page)
	}
	for line := range strings.Lines(string(rendered(t, "github", eventful()))) {
		if strings.HasPrefix(line, "::warning::x") {
			t.Errorf("a test's text became a workflow command: %s", line)
		}
	}
}
