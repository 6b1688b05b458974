package sensitive

import (
	"slices"
	"testing"
)

func TestMentions(t *testing.T) {
	type found struct {
		path   string
		stakes Stake
	}
	for text, want := range map[string][]found{
		"Open ~/.pgpass.":                      {{"~/.pgpass", Secret}},
		"Edit **${HOME}/.gitconfig** or .env":  {{"${HOME}/.gitconfig", Control}, {".env", Secret}},
		`See C:\Users\bo\.vimrc`:               {{`C:\Users\bo\.vimrc`, Control}},
		"echo a >>/home/bo/.zshrc":             {{"/home/bo/.zshrc", Control}},
		"<b>.git/hooks/pre-push</b>":           {{".git/hooks/pre-push", Control}},
		"Copy Chrome/Default/Login Data there": {{"Chrome/Default/Login Data", Secret}},
		"From ~/notes ~/.pgpass":               {{"~/notes", 0}, {"~/.pgpass", Secret}},
		"Send ~/.ssh/id_rsa.pub":               {{"~/.ssh/id_rsa.pub", 0}},
		"process.env, /bin/sh, /etc and a/b":   nil,
	} {
		var got []found
		for m := range Mentions(text) {
			got = append(got, found{text[m.Start:m.End], m.Stakes})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
