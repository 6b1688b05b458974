package toolinput

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	maxFaults     = 10
	maxFaultBytes = 1000
	maxPathBytes  = 200
)

// describer words the library's errors, which quote the values, by what the schema wants.
type describer struct {
	input   any
	aliases map[string]string
}

func (d describer) describe(invalid *jsonschema.ValidationError) error {
	faults := d.faults(invalid)
	slices.Sort(faults)
	if faults = slices.Compact(faults); len(faults) > maxFaults {
		faults = append(faults[:maxFaults], "and more")
	}
	return errors.New(strings.Join(faults, "; "))
}

func (d describer) faults(e *jsonschema.ValidationError) (faults []string) {
	say := func(what string, names ...string) {
		faults = append(faults, plaintext.Cut(d.path(slices.Concat(e.InstanceLocation, names))+" "+what, maxFaultBytes))
	}
	sayOfEach := func(what string, names []string) {
		for _, name := range names {
			say(what, name)
		}
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf:
		for _, cause := range e.Causes[:min(len(e.Causes), 2*maxFaults)] {
			faults = append(faults, d.faults(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		var forms []string
		for _, cause := range e.Causes {
			forms = append(forms, d.describe(cause).Error())
		}
		if len(forms) == 0 {
			say("must fit only one of the forms in `oneOf`")
		} else {
			say("fits none of its forms (" + strings.Join(forms, ", or ") + ")")
		}
	case *kind.Required:
		sayOfEach("is required", k.Missing)
	case *kind.DependentRequired:
		sayOfEach("is required with "+k.Prop, k.Missing)
	case *kind.AdditionalProperties:
		sayOfEach("is not allowed", k.Properties)
	default:
		say(wanted(k))
	}
	return faults
}

func wanted(fault jsonschema.ErrorKind) string {
	switch k := fault.(type) {
	case *kind.Type:
		return "must be of type " + strings.Join(k.Want, " or ")
	case *kind.Enum:
		return fmt.Sprintf("must be one of %s", encode(k.Want))
	case *kind.Const:
		return fmt.Sprintf("must be %s", encode(k.Want))
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be above " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be below " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.Pattern:
		return "must match the pattern " + k.Want
	case *kind.UniqueItems:
		return "must not repeat an item"
	}
	if keywords := fault.KeywordPath(); len(keywords) > 0 {
		return "must satisfy the schema's `" + keywords[0] + "`"
	}
	return "is not allowed"
}

func decimal(number *big.Rat) string {
	nearest, _ := number.Float64()
	return string(encode(nearest))
}

// path names a place as the model knows it.
func (d describer) path(location []string) string {
	var path []any
	value := d.input
	for _, step := range location {
		if items, isList := value.([]any); isList {
			index, _ := strconv.Atoi(step)
			path, value = append(path, index), items[index]
		} else {
			members, _ := value.(map[string]any)
			path, value = append(path, cmp.Or(d.aliases[step], step)), members[step]
		}
	}
	return pathText(path)
}

// pathText writes names and indexes as in lines[1].id.
func pathText(path []any) string {
	var text strings.Builder
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			fmt.Fprintf(&text, "[%d]", index)
		} else {
			fmt.Fprintf(&text, ".%s", step)
		}
	}
	return cmp.Or(plaintext.Cut(strings.TrimPrefix(text.String(), "."), maxPathBytes), "the input")
}
