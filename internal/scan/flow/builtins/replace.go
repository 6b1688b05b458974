package builtins

import (
	"regexp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

func newRegExp(c *call) {
	h, patterns := c.Heap(), instances(c, "RegExp.prototype")
	source := c.Cell(heap.AnyText)
	c.CoerceInto(c.ArgsFrom(0), source)
	c.Set(patterns, "source", source)
	if !c.New {
		h.Connect(c.Arg(0), c.Result, heap.Records) // a pattern is given back as it is
	}
}

func replace(all bool) func(*call) {
	return func(c *call) {
		h, replacements := c.Heap(), c.Arg(1)
		h.Once(replacements, heap.Callables, func() {
			// The callback is given the match, its groups, its position and the whole text.
			found := c.Cell(c.NewData())
			h.Derive(c.Receiver(), found)
			callback := c.OnBehalf(0)
			callback.Spread, callback.Optional = found, true
			c.CoerceInto(callback.Invoke(replacements), c.Result)
		})
		foldMethod(c, []cell{c.Arg(0), replacements}, func(f *heap.Fold, text value, args []value) value {
			if replaced := replaceIn(f, text, args[0], args[1], all); replaced != 0 {
				return replaced
			}
			// Tidying a URL leaves its host, and tidying base64 leaves it base64.
			if h.Text(text).Value == heap.Hole {
				return text
			} else if origin := heap.Origin(h.Text(text).Value); origin != "" {
				h.Add(c.Result, heap.Spurious)
				return f.BuildFrom(text, origin+"/"+heap.Hole)
			}
			return 0
		})
	}
}

// maxMatchWork bounds the length of a pattern times that of the text that it is tried on.
const maxMatchWork = 1 << 16

func replaceIn(f *heap.Fold, subject, pattern, with value, all bool) value {
	h := f.Heap()
	text, constant := h.ConstantText(subject)
	replacement, known := h.ConstantText(with)
	if with.In(heap.Texts) && strings.HasPrefix(h.Text(with).Value, HomeFolder) { // as in replace("~", home)
		replacement, known = h.Text(with).Value, true
	}
	if !constant || !known || strings.Contains(replacement, "$") || len(text)*max(len(replacement), 1) > maxComputedText {
		return 0
	}
	if literal, constant := h.ConstantText(pattern); constant {
		count := 1
		if all {
			count = -1
		}
		return f.Build(strings.Replace(text, literal, replacement, count))
	}
	if !pattern.In(heap.Records) {
		return 0
	}
	// A counted repeat can make a short pattern large.
	literal := h.Object(pattern).Pattern()
	if literal == "" || strings.Contains(literal, "{") || len(literal)*(64+len(text)) > maxMatchWork {
		return 0
	}
	expression, global := CompilePattern(literal)
	if expression == nil {
		return 0
	}
	h.Add(f.Result, heap.Spurious) // Go's dialect is not quite JavaScript's
	if global {
		text = expression.ReplaceAllLiteralString(text, replacement)
	} else if match := expression.FindStringIndex(text); match != nil {
		text = text[:match[0]] + replacement + text[match[1]:]
	}
	return f.Build(text)
}

// CompilePattern returns the nearest that Go has to a regular expression's literal, or nil.
func CompilePattern(literal string) (expression *regexp.Regexp, global bool) {
	end := strings.LastIndexByte(literal, '/')
	pattern, flags := literal[1:end], literal[end+1:]
	for _, flag := range "ims" {
		if strings.ContainsRune(flags, flag) {
			pattern = "(?" + string(flag) + ")" + pattern
		}
	}
	expression, _ = regexp.Compile(pattern)
	return expression, strings.Contains(flags, "g")
}
