package program

import (
	"strings"
	"testing"
)

func TestOnlyAPlainWordBecomesTheName(t *testing.T) {
	t.Cleanup(func() { SetName(DefaultName) })
	for argv0, want := range map[string]string{
		"/usr/bin/triggerfish-tools": "triggerfish-tools",
		"tf_1.2.exe":                 "tf_1.2",
		"":                           DefaultName,
		"-tf":                        DefaultName,
		"two words":                  DefaultName,
		"tf\n":                       DefaultName,
		"tf\x1b[2J":                  DefaultName,
		"tf%s":                       DefaultName,
		"tf;true":                    DefaultName,
		strings.Repeat("t", 65):      DefaultName,
	} {
		SetName(argv0)
		if Name() != want {
			t.Errorf("%q gives the name %q, want %q", argv0, Name(), want)
		}
	}
}

func TestRenamedChangesOnlyCommands(t *testing.T) {
	t.Cleanup(func() { SetName(DefaultName) })
	SetName("tf")
	got := Renamed("`triggerfish plugin serve --config ./triggerfish.yaml` or `triggerfish reef index ~/.triggerfish --check`")
	if want := "`tf plugin serve --config ./triggerfish.yaml` or `tf reef index ~/.triggerfish --check`"; got != want {
		t.Errorf("got %s", got)
	}
}
