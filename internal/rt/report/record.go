package report

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
)

// recordPath is the file to which `goasan check` asks for one JSON object a line
// in place of reports. The program then runs on, and the gate decides.
var recordPath string

// Sites is the record of which unsafe sites of a package have run.
type Sites struct {
	Keys    string // one line for each
	Reached []bool
}

var sites []Sites

// RegisterSites adds a package's sites to what is recorded at exit.
func RegisterSites(s Sites) { sites = append(sites, s) }

// recordStart names the folder that the process starts in, which for a test is its package's.
func recordStart() {
	if recordPath = host.Go.Getenv(options.RecordVariable); recordPath != "" {
		writeRecord(`"started":` + text.Quote(host.Go.Getenv("PWD")))
	}
}

func recordExit() {
	if recordPath != "" {
		writeRecord(`"exited":true`)
	}
}

func writeRecord(fields string) {
	if !sys.AppendFile(recordPath, `{"pid":`+text.Decimal(sys.Pid())+","+fields+"}\n") {
		sys.Fatal("cannot record a finding in " + recordPath + "; is the disk full?")
	}
}

func (f *Finding) record(id uintptr, frames []frame, test string) {
	column, width := f.columns(frames)
	related := ""
	for _, r := range f.Related {
		related = join(related, `{"title":`+text.Quote(r.Title)+`,"stack":`+stackJSON(symbolize(r.Stack))+"}")
	}
	writeRecord(`"id":` + text.Decimal(id) + `,"fatal":` + boolean(f.Fatal) + `,"finding":{"kind":` + text.Quote(f.Kind) +
		`,"test":` + text.Quote(test) + `,"action":` + text.Quote(f.Action) +
		`,"where":` + text.Quote(f.Where) + `,"hint":` + text.Quote(f.Hint) +
		`,"column":` + text.Decimal(uintptr(column)) + `,"width":` + text.Decimal(uintptr(width)) +
		`,"stack":` + stackJSON(frames) + `,"related":[` + related + `],"text":` + text.Quote(f.render(frames, test, false)) + "}")
}

func recordHits(t *tally) {
	if t.hits > 1 {
		writeRecord(`"id":` + text.Decimal(t.id) + `,"hits":` + text.Decimal(t.hits))
	}
}

func recordReachedSites() {
	if recordPath == "" {
		return
	}
	reached := []byte(`"reached":[""`)
	for _, s := range sites {
		keys := s.Keys
		for _, hit := range s.Reached {
			var key string
			if key, keys, _ = text.Cut(keys, "\n"); hit {
				reached = append(reached, ","+text.Quote(key)...)
			}
		}
	}
	writeRecord(string(reached) + "]")
}

func stackJSON(frames []frame) string {
	list := ""
	for _, f := range frames {
		list = join(list, `{"function":`+text.Quote(f.function)+`,"file":`+text.Quote(f.file)+
			`,"line":`+text.Decimal(uintptr(f.line))+`,"user":`+boolean(f.isUsers())+"}")
	}
	return "[" + list + "]"
}

func boolean(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

func join(list, item string) string {
	if list == "" {
		return item
	}
	return list + "," + item
}
