package lockfile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var (
	wholeRange    = plaintext.Pattern(`^(?:\^([1-9]\d*)(?:\.0){0,2}|\^(0\.[1-9]\d*)(?:\.0)?|~(\d+\.\d+)(?:\.0)?|[=v](\d+\.\d+\.\d+.*))$`)
	comparator    = plaintext.Pattern(`^(\^|~|[<>]?=?)v?(\d+)(?:\.(\d+))?(?:\.[xX*]){0,2}$`)
	hyphenRange   = plaintext.Pattern(`^(\S+) - (\S+)$`)
	looseOperator = plaintext.Pattern(`([<>=^~]) `)
)

// normalRange writes a range of npm's as Deno does, whose lockfile may not hold 1.x or 1 - 2.
func normalRange(versions string) string {
	alternatives := strings.Split(versions, "||")
	for i, text := range alternatives {
		text = looseOperator().ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1")
		bounds := strings.Fields(hyphenRange().ReplaceAllString(text, ">=$1 <=$2"))
		for j, bound := range bounds {
			bounds[j] = normalBound(bound)
		}
		alternatives[i] = cmp.Or(shortest(strings.Join(bounds, " ")), AnyVersion)
	}
	return strings.Join(alternatives, " || ")
}

// normalBound fills in a version that lacks its last numbers.
func normalBound(bound string) string {
	parts := comparator().FindStringSubmatch(bound)
	if bound == "x" || bound == "X" {
		return AnyVersion
	} else if parts == nil {
		return bound
	}
	operator, major, minor := parts[1], parts[2], parts[3]
	given, first, next := major, major+".0.0", plusOne(major)+".0.0"
	if minor != "" {
		given, first, next = major+"."+minor, major+"."+minor+".0", major+"."+plusOne(minor)+".0"
	}
	switch {
	case operator == ">":
		return ">=" + next
	case operator == "<=":
		return "<" + next
	case operator == ">=" || operator == "<" || operator == "^" && minor != "" && major != "0":
		return operator + first
	}
	return given
}

func plusOne(number string) string {
	value, _ := strconv.Atoi(number)
	return strconv.Itoa(value + 1)
}

// shortest writes ^4.0.0 as 4, ~4.1.0 as 4.1, and >=4.1.0 <5.0.0 as ^4.1.0.
func shortest(versions string) string {
	var major, minor, patch int
	if _, err := fmt.Sscanf(versions, ">=%d.%d.%d <", &major, &minor, &patch); err == nil {
		switch from := fmt.Sprintf("%d.%d.%d", major, minor, patch); {
		case major > 0 && versions == fmt.Sprintf(">=%s <%d.0.0", from, major+1):
			versions = "^" + from
		case versions == fmt.Sprintf(">=%s <%d.%d.0", from, major, minor+1):
			versions = "~" + from
		}
	}
	return wholeRange().ReplaceAllString(versions, "$1$2$3$4")
}
