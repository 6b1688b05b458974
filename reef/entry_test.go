package reef_test

import (
	"reflect"
	"testing"

	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/reef"
)

// A conversion between the two checks their fields, but not their tags.
func TestEntryHasTheJSONOfTheCatalog(t *testing.T) {
	public, internal := reflect.TypeFor[reef.Entry](), reflect.TypeFor[catalog.Entry]()
	for i := range internal.NumField() {
		if got, want := public.Field(i), internal.Field(i); got.Tag != want.Tag {
			t.Errorf("%s has the tag %s, want %s", got.Name, got.Tag, want.Tag)
		}
	}
}
