package syntax

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

func sumOf(count int, link string) string {
	var sum strings.Builder
	for i := range count {
		sum.WriteString(strings.ReplaceAll(link, "#", fmt.Sprint(i)))
	}
	return sum.String()
}

var links = []string{
	`"line #"+`, "'é😀 #\\'' +\r\n  ", "`line #` + ", "`# ${a['}']} ` +\n", `"#" + # + `, "\"#\" // it's + \"\n + /* ` */ ", `"#" + "+" + `,
	`("#") + `, "`#${a ? `${b}` : ''}` + ",
}

func TestRegroupingChangesNeitherTheCodeNorItsMap(t *testing.T) {
	for _, link := range links {
		for around, isCode := range map[string]bool{
			`x = SUM "z"; f(y)`: true, `x = a - SUM "z".length * 2, f(y)`: true, `x = +SUM "z"`: true, "x = 1 + 2 + SUM 'z'`t`": true,
			"\uFEFFx = [SUM y, SUM y]; f(y)": true, `enum E { A = SUM "z" }`: true, `function* g() { yield + SUM "z" }`: true,
			"x = `${SUM y}`": true, `false && SUM y; f(y)`: true, `x = SUM y; const c = 1; let c`: false, `x = SUM y; a b`: false,
			"x = `SUM`": false, "x = 'SUM'": false, "/*! SUM */ f(y)": false, "x = /SUM/; f(y)": false, "x = <p>SUM</p>": false,
		} {
			text, options := strings.ReplaceAll(around, "SUM", sumOf(2*longSum, link)), optionsFor("a.tsx")
			options.Loader, options.LegalComments = api.LoaderTSX, api.LegalCommentsInline
			got, want := transform(text, options), api.Transform(text, options)
			if string(got.Code) != string(want.Code) || string(got.Map) != string(want.Map) || len(got.Errors) != len(want.Errors) ||
				len(got.Errors) > 0 && *got.Errors[0].Location != *want.Errors[0].Location {
				t.Errorf("%q in %q became %.200s\n%.300s\nnot %.200s\n%.300s", link, around, got.Code, got.Map, want.Code, want.Map)
			}
			if _, added := regroup(text, options); isCode && len(added) == 0 {
				t.Errorf("%q in %q was not regrouped", link, around)
			}
		}
	}
}

func TestALongSumTakesMemoryInLineWithItsSize(t *testing.T) {
	for _, link := range links {
		allocated := func(count int) uint64 {
			text := "export const x = " + sumOf(count, link) + "y;"
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, fault := Parse("a.ts", text)
			_, _, err := Bundle(Answer{Name: "a.ts", Content: text}, nil, BundleOptions{})
			if fault != nil || err != nil {
				t.Fatal(fault, err)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if short, long := allocated(1000), allocated(4000); long > 7*short {
			t.Errorf("%q: four times the text took %d times the memory", link, long/short)
		}
	}
}
