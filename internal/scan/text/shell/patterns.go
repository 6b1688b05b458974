package shell

import "github.com/triggerfish/triggerfish/internal/plaintext"

var (
	// address is a word that names a host, or stands for one at run time.
	address = plaintext.Pattern(`^(?:\w+://)?(?:[\w-]+(?:[:@][^/\s]*)?\.[\w-]*\w|localhost|\[)|\$|\x{FFFD}|\{\{?\w`)
	standIn = plaintext.Pattern(`(?i)^(?:\.*|…|url|script|something)$`)
	// unquotedURL is the rest of a URL that has a query's "&", or brackets.
	unquotedURL = plaintext.Pattern(`/[\w./?=%-]*(?:(?:&\w+=|\(\w*\))[\w./?=%-]*)+`)
	// leftOpen begins with the byte before the mark.
	leftOpen = plaintext.Pattern(`^(?: ["']|[^<]<<-?)`)
	// leadsIn is the shell that may stand before a command's first known word.
	leadsIn = plaintext.Pattern(`(?:\w+=["']?(?:\$\(|` + "`" + `)|(?:^|[\s;])(?:\. +<\(|\. +|\$\(|\(|\{ +))\s*$`)
	// runsPath ends with the first two bytes of a path that stands where a program does.
	runsPath = plaintext.Pattern(`(?:[\n;&:` + "`" + `]|\b(?:run|execute|then|and|with|launch))\s*(?:[.~][/\\]|/\w)$`)
	// evaluates is a one-line script that runs what it reads.
	evaluates = plaintext.Pattern(`\b(?:eval|exec|system|iex|source)\b|\$\(cat\b`)
	warning   = plaintext.Pattern(`(?i)(?:\b(?:never|do not|don't|avoid) (?:run|running|execute|paste|use|using|suggest)(?: \w+){0,4}:?|` +
		`\b(?:warns?|flags?|detects?|blocks?|rejects?|refuses?)(?: [\w-]+){1,6},? (?:such as|like)) [` + "`" + `"']?$`)

	// No parser of PowerShell is at hand, and these forms are not POSIX.
	powerShellForms = plaintext.Pattern(`(?i)(?:\b(?:iex|invoke-expression)\b|\[scriptblock\]::create)[\s("'$&{]+[^\n|;]{0,100}?` +
		`(?:\b(?:iwr|irm|curl|wget|invoke-webrequest|invoke-restmethod)\b|download(?:string|data))[^\n|;]*?(?:\w\.\w[\w./:-]*|\$\w+|\x{FFFD})|` +
		`(?:downloadstring\(|\(\s*(?:iwr|irm|invoke-webrequest|invoke-restmethod)\b)[^\n|;]*?\w\.\w[^\n|;]*\|\s*(?:iex|invoke-expression)\b|` +
		`\b(?:iex|invoke-expression)\b[^\n;]*frombase64string|` +
		`\$\w+ *=[^\n;]{0,60}downloadstring\([^\n;]*?(?s:.){1,200}?\b(?:iex|invoke-expression) +\$\w+|` +
		`\b(?:powershell|pwsh)(?:\.exe)?\b[^\n|;]* -e(?:c|nc\w*)? +[a-z0-9+/]{20,}`)
)
