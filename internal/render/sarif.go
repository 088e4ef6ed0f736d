package render

import (
	"net/url"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/result"
)

// The parts of SARIF 2.1.0 that goasan uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifNotice `json:"toolExecutionNotifications"`
	}
	sarifNotice struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID string `json:"ruleId"`
		sarifNotice
		Locations       []sarifLocation    `json:"locations,omitempty"`
		Stacks          []sarifStack       `json:"stacks"`
		Fingerprints    map[string]string  `json:"partialFingerprints"`
		OccurrenceCount int                `json:"occurrenceCount"`
		BaselineState   string             `json:"baselineState,omitempty"`
		Suppressions    []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifSuppression struct {
		Kind string `json:"kind"`
	}
	sarifStack struct {
		Message sarifText    `json:"message"`
		Frames  []sarifFrame `json:"frames"`
	}
	sarifFrame struct {
		Location sarifLocation `json:"location"`
	}
	sarifLocation struct {
		Physical *sarifPhysical `json:"physicalLocation,omitempty"`
		Message  sarifText      `json:"message"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI  string `json:"uri"`
			Base string `json:"uriBaseId"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// In a message, brackets start a link and braces a placeholder.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func plainText(s string) sarifText { return sarifText{sarifEscapes.Replace(s)} }

func sarif(r *result.Result, c Context) ([]byte, error) {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{true, notices(r)}}}
	run.Tool.Driver = sarifDriver{"goasan", c.Version, "https://github.com/goasan/goasan", []sarifRule{}}
	for _, f := range r.Findings {
		if rule := (sarifRule{f.Kind, plainText(strings.ReplaceAll(f.Kind, "-", " "))}); !slices.Contains(run.Tool.Driver.Rules, rule) {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
		}
		run.Results = append(run.Results, sarifFinding(f))
	}
	return JSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func notices(r *result.Result) []sarifNotice {
	all := []sarifNotice{{"note", plainText(Summary(r))}}
	for _, p := range r.Packages {
		for _, test := range p.FailedTests {
			all = append(all, sarifNotice{"error", plainText("Failed: " + failureName(p, test))})
		}
		if p.Status == result.NoTests {
			all = append(all, sarifNotice{"warning", plainText(p.Path + " uses unsafe code and has no tests")})
		}
	}
	return all
}

func sarifFinding(f result.Finding) sarifResult {
	out := sarifResult{
		RuleID: f.Kind, sarifNotice: sarifNotice{"error", plainText(message(f))},
		Fingerprints: map[string]string{"goasan/v1": f.Fingerprint}, OccurrenceCount: f.Hits,
	}
	if at, ok := f.LocalPlace(); ok {
		out.Locations = []sarifLocation{sarifLocate(at)}
	}
	for _, related := range append([]result.Related{{Title: f.Action, Stack: f.Stack}}, f.Related...) {
		stack := sarifStack{Message: plainText(related.Title), Frames: []sarifFrame{}}
		for _, frame := range related.Stack {
			stack.Frames = append(stack.Frames, sarifFrame{sarifLocate(frame)})
		}
		out.Stacks = append(out.Stacks, stack)
	}
	switch f.Disposition {
	case result.New:
	case result.Baselined:
		out.BaselineState, out.Suppressions = "unchanged", []sarifSuppression{{"external"}}
	case result.Suppressed:
		out.Suppressions = []sarifSuppression{{"external"}}
	case result.Ignored:
		out.Suppressions = []sarifSuppression{{"inSource"}}
	}
	return out
}

// sarifLocate gives only frames in the repository a file; the others are described in words.
func sarifLocate(frame result.Frame) sarifLocation {
	location := sarifLocation{Message: plainText(strings.TrimSuffix(frame.Function+" "+frame.Position(), " "+frame.Function))}
	if frame.Local && frame.Line > 0 {
		location.Physical = new(sarifPhysical)
		location.Physical.Artifact.URI, location.Physical.Artifact.Base = (&url.URL{Path: frame.File}).String(), "%SRCROOT%"
		location.Physical.Region.StartLine = frame.Line
	}
	return location
}
