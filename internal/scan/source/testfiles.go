package source

import (
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var (
	testFolders = []string{"test", "tests", "__tests__", "__mocks__"}
	// These are the names that Deno and vitest run by default, and those of the files that configure vitest, without their extensions.
	denoTest     = plaintext.Pattern(`(^|[._])(test|bench)$`)
	vitestTest   = plaintext.Pattern(`\.(spec|benchmark|test-d|spec-d)$`)
	runnerConfig = plaintext.Pattern(`^(vite\.config|vitest\.(workspace|projects|setup|([\w-]+\.)?config(\.[\w-]+)?))$`)
)

// IsTest reports whether a file's name or folder marks it as a test, a test's helper or a runner's config.
// That says nothing of whether the plugin loads it.
func IsTest(name string) bool {
	if leaves(name) || IsInstalled(name) {
		return false
	}
	folders, file := path.Split(name)
	stem := strings.TrimSuffix(file, path.Ext(file))
	return slices.ContainsFunc(strings.Split(folders, "/"), func(folder string) bool { return slices.Contains(testFolders, folder) }) ||
		IsCode(name) && (denoTest().MatchString(stem) || vitestTest().MatchString(stem) || runnerConfig().MatchString(stem))
}
