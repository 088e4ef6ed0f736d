package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/goasan/goasan/internal/result"
)

// A workflow command is one line; these escapes keep any text inside it.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// github writes the workflow commands that GitHub Actions shows as annotations.
func github(r *result.Result, _ Context) ([]byte, error) {
	var out bytes.Buffer
	annotate := func(level, title, position, text string) {
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, position, commandProperty.Replace("goasan: "+title), commandData.Replace(text))
	}
	for _, f := range r.With(result.New) {
		position := ""
		if at, ok := f.LocalPlace(); ok {
			position = fmt.Sprintf("file=%s,line=%d,", commandProperty.Replace(at.File), at.Line)
		}
		annotate("error", f.Kind, position, message(f)+"\n\n"+f.Text)
	}
	for _, p := range r.Packages {
		for _, test := range p.FailedTests {
			annotate("error", "failed test", "", failureName(p, test)+"\n"+test.Output)
		}
		if p.Status == result.NoTests {
			annotate("warning", "no tests", "", p.Path+" uses unsafe code and has no tests")
		}
	}
	for _, s := range unusedSuppressions(r) {
		annotate("warning", "unused suppression", "", s.Where+": "+s.Entry)
	}
	level := "notice"
	if r.LacksCoverage() {
		level = "error"
	}
	annotate(level, "summary", "", Summary(r))
	return out.Bytes(), nil
}
