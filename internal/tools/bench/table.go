package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type row struct {
	name   string
	ratios []float64
}

type table struct {
	columns []string
	rows    []row
	noMean  bool
}

// String renders the table as Markdown, with a row of geometric means.
func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	rows := slices.Clone(t.rows)
	if !t.noMean {
		mean := row{"**geomean**", slices.Repeat([]float64{1}, len(t.columns))}
		for _, r := range t.rows {
			for i, ratio := range r.ratios {
				mean.ratios[i] *= math.Pow(ratio, 1/float64(len(t.rows)))
			}
		}
		rows = append(rows, mean)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n| | %s |\n| --- |%s\n", strings.Join(t.columns, " | "), strings.Repeat(" ---: |", len(t.columns)))
	for _, r := range rows {
		fmt.Fprintf(&out, "| %s |", r.name)
		for _, ratio := range r.ratios {
			fmt.Fprintf(&out, " %.2fx |", ratio)
		}
		out.WriteString("\n")
	}
	return out.String()
}

// chart draws the CPU ratios of the first two tools, goasan and -asan, as bars.
func chart(rows []row) []byte {
	const left, width, top, pitch = 90, 560, 44, 26
	colours, longest := []string{"#1a7f37", "#8c959f"}, 1.0
	for _, r := range rows {
		longest = max(longest, r.ratios[0], r.ratios[min(2, len(r.ratios)-2)])
	}
	height := top + pitch*len(rows) + 6
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n"+
		`<text x="%d" y="24" font-size="14">CPU time as a multiple of native: <tspan fill="%s" font-weight="bold">goasan</tspan> and <tspan fill="#59636e" font-weight="bold">go build -asan</tspan></text>`+"\n",
		left+width+50, height, left, colours[0])
	for i, r := range rows {
		y := top + pitch*i
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end" font-size="12">%s</text>`+"\n", left-8, y+14, r.name)
		for tool := 0; tool < len(colours) && 2*tool < len(r.ratios); tool++ {
			length := r.ratios[2*tool] / longest * width
			svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.1f" height="10" fill="%s"/><text x="%.1f" y="%d">%.1fx</text>`+"\n",
				left, y+11*tool, length, colours[tool], left+length+4, y+11*tool+9, r.ratios[2*tool])
		}
	}
	return append(svg, "</svg>\n"...)
}
