package wasm

import (
	"fmt"
	"testing"
)

func TestEveryKindOfImportIsPassedOver(t *testing.T) {
	imports := "\x06" + "\x01m\x01t\x01\x70\x01\x01\x02" + "\x01m\x01m\x02\x03\x01\x80\x02" + "\x01m\x01g\x03\x63\x00\x01" +
		"\x01m\x01e\x04\x00\x00" + "\x01m\x01n\x02\x00\x01" + "\x02é\x01f\x00\x00"
	module := "\x00asm\x01\x00\x00\x00" + "\x00\x03\x01x!" + "\x02" + string(rune(len(imports))) + imports +
		"\x07\x09\x02\x01a\x00\x00\x01b\x03\x00"
	linkage, err := Read([]byte(module))
	if got := fmt.Sprint(linkage, err); got != "{[{m t} {m m} {m g} {m e} {m n} {é f}] [{a false} {b true}]} <nil>" {
		t.Errorf("got %s", got)
	}
	for _, damaged := range []string{"", "hello", module[:len(module)-1], module[:8] + "\x02\x05\xff\xff\xff\xff\x0f",
		module[:8] + "\x02\x04\x01\x00\x00\x09"} {
		if _, err := Read([]byte(damaged)); err == nil {
			t.Errorf("%q was read", damaged)
		}
	}
}
