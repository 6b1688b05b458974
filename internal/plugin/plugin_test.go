package plugin

import "testing"

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{"a": true, "my-tool2": true, "": false, "2a": false, "a_b": false, "a/../b": false,
		"index": false} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
