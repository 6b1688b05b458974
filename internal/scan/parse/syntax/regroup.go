package syntax

import (
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// esbuild adds up "a" + "b" + "c" from the left and keeps each partial sum, so its memory grows with the square of the length.
// Given the halves of a long sum in parentheses, and their halves in turn, it comes to the same text for little more than its size.

// transform is api.Transform, at a cost that long sums do not raise.
func transform(text string, options api.TransformOptions) api.TransformResult {
	grouped, added := regroup(text, options)
	result := api.Transform(grouped, options)
	switch {
	case len(added) == 0:
	case len(result.Errors) > 0:
		return api.Transform(text, options) // errors must point into the author's text
	case len(result.Map) > 0:
		result.Map = withoutAdded(result.Map, grouped, added)
	}
	return result
}

// regroup returns text with parentheses in its long sums of literals, and the offsets that they have there.
func regroup(text string, options api.TransformOptions) (grouped string, added []int) {
	sums := longSums(text)
	if len(sums) == 0 || options.Loader == api.LoaderJSON || options.Loader == api.LoaderText || options.Loader == api.LoaderBinary {
		return text, nil
	}
	var out strings.Builder
	done := 0
	insert := func(at int, parenthesis byte) {
		out.WriteString(text[done:at])
		added, done = append(added, out.Len()), at
		out.WriteByte(parenthesis)
	}
	// group encloses what stands between the first plus and the last.
	var group func(pluses []int)
	group = func(pluses []int) {
		insert(pluses[0]+1, '(')
		if half := len(pluses) / 2; half > 4 {
			group(pluses[:half+1])
			group(pluses[half:])
		}
		insert(pluses[len(pluses)-1], ')')
	}
	for _, pluses := range sumsInCode(text, sums, options) {
		group(pluses)
	}
	return out.String() + text[done:], added
}

// sumsInCode leaves out the sums that stand in a string, a comment or the like, and the first plus of each, which may be a sign.
// To learn which they are, it puts a comparison with -0 before the second plus, and reads where esbuild warns of one.
func sumsInCode(text string, sums [][]int, options api.TransformOptions) (confirmed [][]int) {
	const before, zero = "%(a===", "-0"
	var probe strings.Builder
	probed, done := map[int][]int{}, 0
	for _, pluses := range sums {
		probe.WriteString(text[done:pluses[1]] + before)
		probed[probe.Len()], done = pluses[1:], pluses[1]
		probe.WriteString(zero + ")")
		for _, plus := range pluses[1:] {
			probe.WriteString(text[done:plus] + "-") // which esbuild does not work out
			done = plus + 1
		}
	}
	probe.WriteString(text[done:])
	lines := source.NewLines(probe.String(), source.JavaScriptBreaks)
	for _, warning := range api.Transform(probe.String(), api.TransformOptions{
		Loader: options.Loader, TsconfigRaw: options.TsconfigRaw, MinifyWhitespace: true,
	}).Warnings {
		if warning.ID == "equals-negative-zero" {
			if at := offsetOf(lines, warning.Location); probed[at] != nil {
				confirmed, probed[at] = append(confirmed, probed[at]), nil
			}
		}
	}
	slices.SortFunc(confirmed, slices.Compare)
	return confirmed
}
