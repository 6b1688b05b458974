package mcpserver

import (
	"os"
	"strconv"
	"testing"
)

func TestAClientHasEndedOnlyIfThatCanBeSeen(t *testing.T) {
	pid := strconv.Itoa(os.Getpid())
	running, _ := describeProcess(pid)
	for name, c := range map[string]struct {
		client string
		want   bool
	}{
		"still running":           {running, false},
		"its id was used again":   {pid + "_earlier_" + system(), true},
		"no process has its id":   {"0_1_" + system(), true},
		"it is on another system": {"0_1_elsewhere", false},
	} {
		if got := hasEnded(c.client); got != c.want {
			t.Errorf("%s: hasEnded(%q) = %t", name, c.client, got)
		}
	}
}
