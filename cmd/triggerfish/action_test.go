package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
	// sha and head are the event's $GITHUB_SHA and its pull request's head.
	sha, head string
}

func readAction(t *testing.T) (scan action) {
	reeftest.Must(t, yaml.Unmarshal([]byte(readDoc(t, "action.yml")), &scan))
	return scan
}

// run does what GitHub's runner does with the action's scripts. base is that of a pull request, or empty.
func (a action) run(t *testing.T, workspace, temp string, inputs map[string]string, base string) (log string, code int) {
	expressions := []string{
		"${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}", base,
		"${{ github.event.pull_request.head.sha }}", a.head,
	}
	for name, input := range a.Inputs {
		if value, given := inputs[name]; given {
			input.Default = value
		}
		expressions = append(expressions, "${{ inputs."+name+" }}", input.Default)
	}
	for _, step := range a.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Fatalf("a script interpolates an expression:\n%s", step.Run)
		}
		env := []string{
			"GITHUB_ACTION_PATH=" + testtools.Root(), "RUNNER_TEMP=" + temp, "GITHUB_SHA=" + a.sha,
			"GITHUB_OUTPUT=" + filepath.Join(temp, "outputs"), "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary"), "TRIGGERFISH_DATA_DIR=",
		}
		if len(step.Env) > 0 { // the scan needs no home, and the build needs its caches
			env = append(env, "HOME="+temp)
		}
		for name, value := range step.Env {
			env = append(env, name+"="+strings.NewReplacer(expressions...).Replace(value))
		}
		log, code = run(t, workspace, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		if code != 0 {
			break
		}
	}
	return log, code
}

func TestAction(t *testing.T) {
	t.Parallel()
	scan := readAction(t)
	workspace, temp := t.TempDir(), t.TempDir()
	reeftest.Write(t, workspace, map[string]string{"my plugins/a/mod.ts": "export {};", "--help/mod.ts": "\neval(x);"})
	for _, sample := range []struct {
		inputs     map[string]string
		code       int
		log, sarif string
	}{
		{nil, 1, "::error file=--help/mod.ts,line=2,", "triggerfish.sarif"},
		{map[string]string{"paths": " my plugins \r\n\n", "sarif-file": "out/a b.sarif"}, 0, "my plugins/a: passed", "out/a b.sarif"},
		{map[string]string{"paths": "my plugins", "strict": "true", "sarif-file": "strict.sarif"}, 1, "failed --strict", "strict.sarif"},
		{map[string]string{"paths": "my plugins\n--help", "sarif-file": "two.sarif"}, 1, "--help: rejected", "two.sarif"},
		{map[string]string{"paths": `"; $(echo ran)`, "sarif-file": "odd.sarif"}, 2, `$(echo ran): no such file`, "odd.sarif"},
	} {
		log, code := scan.run(t, workspace, temp, sample.inputs, "")
		sarif, _ := os.ReadFile(filepath.Join(workspace, sample.sarif))
		outputs, _ := os.ReadFile(filepath.Join(temp, "outputs"))
		if code != sample.code || !strings.Contains(log, sample.log) || !strings.Contains(string(sarif), `"version":"2.1.0"`) ||
			!strings.HasSuffix(string(outputs), "sarif-file="+sample.sarif+"\n") {
			t.Errorf("%q: exit status %d, %d bytes of SARIF, outputs %q\n%s", sample.inputs, code, len(sarif), outputs, log)
		}
	}
}

func TestTheActionTakesItsBaseOnlyFromGitHubsMerge(t *testing.T) {
	t.Parallel()
	reaching := func(hosts ...string) map[string]string {
		return map[string]string{"weather/mod.ts": reeftest.Plugin{Endpoints: hosts}.Source()}
	}
	origin, temp := newRepository(t, reaching()), t.TempDir()
	commit := func(files map[string]string) string {
		origin.commit(files)
		return origin.git("rev-parse", "HEAD")
	}
	stale := origin.git("rev-parse", "HEAD")
	approved := commit(reaching("approved.example"))
	origin.git("checkout", "-b", "feature", stale)
	head := commit(map[string]string{"README.md": "Hello."})
	unapproved := commit(reaching("unapproved.example"))
	merge := func(tree, message string, parents ...string) string {
		args := []string{"commit-tree", tree + "^{tree}", "-m", message}
		for _, parent := range parents {
			args = append(args, "-p", parent)
		}
		return origin.git(args...)
	}
	githubs, authors := merge(approved, "Merge", approved, head), merge(unapproved, "Merge", unapproved, head)
	ofAuthors := merge(unapproved, "Merge", approved, authors)
	octopus, forged := merge(unapproved, "Merge", unapproved, head, stale), merge(unapproved, "parent "+head, unapproved)
	for _, sample := range []struct{ name, checkedOut, sha, head, newHost string }{
		{"GitHub's merge", githubs, githubs, head, ""},
		{"GitHub's merge of the author's", ofAuthors, ofAuthors, authors, "unapproved.example"},
		{"the author's merge", authors, authors, authors, "unapproved.example"},
		{"a merge that the workflow checked out", authors, githubs, head, "unapproved.example"},
		{"three parents", octopus, octopus, head, "unapproved.example"},
		{"a parent in the message", forged, forged, head, "unapproved.example"},
		{"a merge queue", forged, forged, "", "unapproved.example"},
	} {
		origin.git("checkout", "-B", "checked-out", sample.checkedOut)
		scan := readAction(t)
		scan.sha, scan.head = sample.sha, sample.head
		log, code := scan.run(t, origin.clone("--depth=1").dir, temp, map[string]string{"fail-on-more": "true"}, stale)
		if sample.newHost == "" && code != 0 || sample.newHost != "" && (code != 1 || !strings.Contains(log, "+ host "+sample.newHost)) {
			t.Errorf("%s: exit %d\n%s", sample.name, code, log)
		}
	}
}
