package sensitive_test

import (
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		path  string
		stake sensitive.Stake
		want  string
	}{
		{"~/.ssh/id_rsa", sensitive.Secret, "a private key"},
		{"~/.SSH/work", sensitive.Secret, "a private key"},
		{"~/.ssh/id_rsa.pub", sensitive.Secret, ""},
		{"~/.ssh/config", sensitive.Secret, ""},
		{"~/.ssh/config", sensitive.Control, "the config of SSH"},
		{"~/.aws/credentials", sensitive.Secret, "an AWS access key"},
		{"~/.aws/config", sensitive.Secret, ""},
		{"~/.npmrc", sensitive.Control, "a config that can name programs to run"},
		{"project/.npmrc", sensitive.Control, ""},
		{"*/.bashrc", sensitive.Control, "a shell's start-up file"},
		{"~/backup/.bashrc", sensitive.Control, ""},
		{"~/backup/.ssh/id_rsa", sensitive.Secret, "a private key"},
		{"~/code/a/.git/hooks/pre-push", sensitive.Control, "a git hook"},
		{"~/Documents", sensitive.Folder, "a standard folder"},
		{"~/Documents/a", sensitive.Folder, ""},
		{"/", sensitive.Folder, "the root directory"},
	} {
		if got := sensitive.Lookup(c.path, c.stake).What; got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestAProviderServesItsDomainsAndNoOthers(t *testing.T) {
	github := sensitive.ProviderOf("GH_TOKEN")
	for host, want := range map[string]bool{"github.com": true, "api.github.com": true, "notgithub.com": false, "github.com.example": false} {
		if github.Serves(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}
