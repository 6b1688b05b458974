package shell

import (
	"iter"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// kind is what a program does with code.
type kind uint8

const (
	other kind = iota
	downloader
	decoder
	// producer writes what it is given.
	producer
	shell
	powerShell
	interpreter
	// evaluator runs its arguments, or the file that they name, in the shell itself.
	evaluator
	// wrapper runs the program that follows its own options.
	wrapper
)

func (k kind) isShell() bool  { return k == shell || k == powerShell }
func (k kind) runsCode() bool { return k.isShell() || k == interpreter || k == evaluator }

func kindOf(word string) kind {
	name := strings.TrimSuffix(fileName(word), ".exe")
	if len(name) > len("invoke-webrequest") || strings.Contains(word, "://") {
		return other
	}
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "py", "pypy", "perl", "ruby", "php", "lua", "luajit":
		return interpreter
	}
	switch name {
	case "curl", "Curl", "wget", "Wget", "aria2c", "nc", "ncat", "netcat", "socat", "lynx", "xh":
		return downloader
	case "base64", "base32", "xxd", "openssl", "uudecode":
		return decoder
	case "echo", "printf", "cat", "zcat", "gunzip", "fetch", "http", "dig":
		return producer
	case "sh", "bash", "zsh", "dash", "ksh", "csh", "tcsh", "fish", "ash", "$SHELL":
		return shell
	case "node", "nodejs", "deno", "bun", "tsx", "osascript", "Rscript", "tclsh", "julia", "groovy":
		return interpreter
	case "eval", "source", ".", "call", "Start-Process":
		return evaluator
	case "sudo", "doas", "env", "exec", "nohup", "nice", "time", "timeout", "command", "busybox", "setsid", "stdbuf", "xargs", "su", "ssh":
		return wrapper
	}
	// PowerShell ignores case.
	is := func(command string) bool { return len(name) == len(command) && strings.EqualFold(name, command) }
	switch {
	case is("iwr"), is("irm"), is("invoke-webrequest"), is("invoke-restmethod"), is("certutil"), is("bitsadmin"):
		return downloader
	case is("iex"), is("invoke-expression"), is("pwsh"), is("powershell"), is("cmd"):
		return powerShell
	}
	return other
}

// fileName returns the last element of a path or a URL.
func fileName(word string) string {
	word, _, _ = strings.Cut(word, "?")
	return word[strings.LastIndexAny(word, `/\`)+1:]
}

// words yields the runs of a text that could name a program, less a full stop.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, end := range plaintext.Runs(text, 2, isInPath) {
			if word := strings.TrimRight(text[start:end], "."); len(word) > 1 && !yield(start, start+len(word)) {
				return
			}
		}
	}
}

func isInPath(b byte) bool {
	return plaintext.IsWord(b) || b == '.' || b == '/' || b == '\\' || b == '$' || b == '~'
}

// call is a simple command: its words as they are written, less quotation marks.
type call []string

// unwrapped passes over sudo and its like, with their options, to the program that is run. It also passes over prose before a download.
func (c call) unwrapped() call {
	if at := slices.IndexFunc(c, func(word string) bool { return kindOf(word) == downloader }); at > 0 && c[at:].downloads() {
		return c[at:]
	}
	for c.kind() == wrapper {
		name, next := c[0], 1
		for next < len(c) && kindOf(c[next]) == other && (strings.IndexAny(c[next], "-0123456789") == 0 ||
			strings.Contains(c[next], "=") || slices.Contains(optionsWithValue, c[next-1]) || name == "ssh" && next == 1) {
			next++
		}
		if next == len(c) && (name == "su" || name == "ssh" || slices.Contains(c, "-s") || slices.Contains(c, "-i")) {
			return call{"sh"}
		}
		c = c[next:]
	}
	return c
}

var optionsWithValue = []string{"-u", "-g", "-I", "--user", "--group"}

func (c call) kind() kind {
	if len(c) == 0 {
		return other
	}
	return kindOf(c[0])
}

// downloads reports whether the call fetches from somewhere, unlike the "curl … | sh" of a warning.
func (c call) downloads() bool {
	isDownloader := c.kind() == downloader
	if !isDownloader && (len(c) == 0 || c[0] != "fetch" && c[0] != "http" && c[0] != "dig") {
		return false
	}
	operands := slices.DeleteFunc(slices.Clone(c[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	return slices.ContainsFunc(operands, address().MatchString) || isDownloader && len(operands) == 1 && !standIn().MatchString(operands[0])
}

func (c call) decodes() bool {
	return c.kind() == decoder && slices.ContainsFunc(c[1:], func(word string) bool {
		return word == "--decode" || len(word) <= 4 && strings.HasPrefix(word, "-") && strings.ContainsAny(word, "dDr")
	})
}

// runsInput reports whether the call runs the code that is piped into it, and not a script that reads that as data.
func (c call) runsInput() bool {
	kind := c.kind()
	if !kind.runsCode() {
		return false
	}
	for i, word := range c[1:] {
		switch {
		case word == "-", word == "/dev/stdin", word == "-s" && kind == shell:
			return true
		case kind == evaluator:
			return false
		case c.takesCode(word):
			code := strings.Join(c[i+2:], " ")
			return code == "" && kind == shell || code == "-" || code == "{}" || evaluates().MatchString(code)
		case kind == interpreter && (strings.HasPrefix(word, "-m") || word == "fmt" || word == "lint"), word == "-n" && kind == shell:
			return false
		case !strings.HasPrefix(word, "-") && word != "run" && !strings.HasPrefix(c[i], "-"):
			return !strings.ContainsAny(word, "./") // a script, or else the sentence goes on
		case !strings.HasPrefix(word, "-") && strings.ContainsAny(word, "./"):
			return false
		}
	}
	return kind != evaluator || c[0] == "source"
}

// takesCode reports whether an option's value is the code to run.
func (c call) takesCode(option string) bool {
	switch c.kind() {
	case shell:
		return len(option) <= 4 && strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.HasSuffix(option, "c")
	case powerShell:
		return strings.EqualFold(option, "-c") || strings.EqualFold(option, "-command")
	}
	isShort := len(option) <= 5 && strings.HasPrefix(option, "-")
	return option == "eval" || option == "--eval" || isShort && strings.ContainsAny(option[len(option)-1:], "ceEpr")
}

// savedAs returns the names of the files that a download may be saved in.
func (c call) savedAs() (names []string) {
	for i, word := range c[1:] {
		if option, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(option, "--out") {
			return []string{fileName(value)}
		}
		isShort := len(word) <= 8 && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		isShortOutput := isShort && (strings.HasSuffix(word, "o") || c[0] == "wget" && strings.HasSuffix(word, "O"))
		isLongOutput := strings.HasPrefix(strings.ToLower(strings.TrimLeft(word, "-")), "out") && word[0] == '-'
		if (isShortOutput || isLongOutput) && i+2 < len(c) {
			return []string{fileName(c[i+2])}
		} else if !strings.HasPrefix(word, "-") && strings.ContainsAny(word, "./") {
			names = append(names, fileName(word))
		}
	}
	return names
}

// hasSource reports whether a script could get code from elsewhere.
func hasSource(script string) bool {
	return strings.Contains(script, "://") || strings.Contains(script, "base64") || strings.Contains(script, "atob(")
}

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
