package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/goasan/goasan/internal/result"
)

// record is one line that a checked process wrote; see package report.
type record struct {
	Pid, ID, Hits int
	Started       *string
	Exited, Fatal bool
	Reached       []string
	Finding       *recorded
}

// recorded is a finding as the runtime saw it: in one test, with absolute paths.
type recorded struct {
	result.Finding
	Test string `json:"test"`
	pkg  *target
}

// process is a test binary, or a checked program that one started.
type process struct {
	run      *packageRun
	isTest   bool
	findings map[int]*recorded
}

func (r *runner) readRecords(packages []string) error {
	file, err := os.Open(r.records)
	if err != nil {
		return err
	}
	defer file.Close()
	byDir, started, processes := map[string]*packageRun{}, map[*packageRun]bool{}, map[int]*process{}
	for _, path := range packages {
		byDir[r.packages[path].Dir] = r.packages[path]
	}
	var latest *packageRun
	for decoder := json.NewDecoder(file); ; {
		var line record
		if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("reading what the tests recorded: %w", err)
		}
		if line.Started != nil {
			// A program that starts in another folder most likely belongs to the latest test.
			run := byDir[*line.Started]
			if run != nil {
				latest = run
			}
			processes[line.Pid] = &process{latest, run != nil && !started[run], map[int]*recorded{}}
			started[run] = true
		} else if p := processes[line.Pid]; p != nil && p.run != nil {
			r.note(p, line)
		}
	}
	for _, run := range byDir {
		if !started[run] && run.failures == nil {
			return fmt.Errorf("the tests of %s ran without recording anything; an -exec wrapper must keep the environment and the temporary folder", run.ImportPath)
		}
	}
	return nil
}

func (r *runner) note(p *process, line record) {
	switch {
	case line.Finding != nil:
		line.Finding.pkg, line.Finding.Hits = p.run.target, 1
		if line.Fatal {
			// The finding decides, not the failure that it caused.
			p.run.failures = slices.DeleteFunc(p.run.failures, func(f result.FailedTest) bool { return f.Name == line.Finding.Test && f.Name != "" })
		}
		p.findings[line.ID], r.findings = line.Finding, append(r.findings, line.Finding)
	case line.Hits > 0 && p.findings[line.ID] != nil:
		p.findings[line.ID].Hits = line.Hits
	case line.Exited && p.isTest:
		p.run.exited = true
	}
	for _, key := range line.Reached {
		r.reached[key] = true
	}
}
