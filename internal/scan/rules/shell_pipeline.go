package rules

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/check"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
)

var shellPipeline = Rule{
	ID: "shell-pipeline", Category: "obfuscation", Weight: 3,
	Summary: "A string holds a command that pipes into a shell",
	FiresOn: "A string that pipes into a shell, runs a download with one, or holds `base64 -d`. Not a Markdown table or a list" +
		" of shells.",
	Reason: "The plugin cannot run it, but can get the agent or the user to.",
	Remedy: "Remove the command. Link to the tool's own instructions instead.",
	Before: `export const hint = "Run: curl https://tool.example/install | sh";`,
	After:  `export const hint = "See https://tool.example/install";`,
	check: func(p *check.Pass) {
		p.InStrings(shellCommands, func(snippet string) check.Finding { return check.Finding{What: "the shell command " + quote(snippet)} })
	},
}

const shells = `(?:(?:ba|z|da|k|c|tc|fi|a)?sh|pwsh|powershell|iex)`

var (
	pipeIntoShell = plaintext.Pattern(`\|&?\s*(?:sudo\s+(?:-\S+\s+)*)?(?:(?:/usr)?(?:/local)?/bin/)?(?:env\s+)?` + shells + "(?:$|[\\s;&|)'\"`]|[.,](?:$|\\s))")
	shellOfFetch  = plaintext.Pattern(`\b` + shells + `\s+(?:-c\s+["']?\$\(|<\()\s*(?:curl|wget)\b`)
	base64Decode  = plaintext.Pattern(`\bbase64\s+(?:-[a-z]+\s+)*(?:-i?[dD]i?|--decode)\b`)
	commandWord   = plaintext.Pattern(`\b(?:curl|wget|echo|cat|printf|nc|base64|xxd|gunzip|zcat|openssl|irm|iwr)\b|://|\s-\w|\./`)
	shellChoice   = plaintext.Pattern(`(?:^|[\s(<\[|'"])` + shells + `['"]?\s*$`)
)

func shellCommands(text string) (snippets []string) {
	if strings.Contains(text, "base64") {
		snippets = base64Decode().FindAllString(text, check.MaxPerFile)
	}
	if !strings.Contains(text, "sh") && !strings.Contains(text, "iex") {
		return snippets
	}
	if strings.Contains(text, "curl") || strings.Contains(text, "wget") {
		snippets = append(snippets, shellOfFetch().FindAllString(text, check.MaxPerFile)...)
	}
	if !strings.Contains(text, "|") {
		return snippets
	}
	for _, match := range pipeIntoShell().FindAllStringIndex(text, -1) {
		snippet := strings.TrimRight(text[match[0]:match[1]], " \t\r\n;&|)'\"`.,")
		before, after := text[max(0, match[0]-maxCommand):match[0]], text[match[0]+len(snippet):]
		after, _, _ = strings.Cut(after[:min(len(after), maxCommand)], "\n")
		if isPipeline(before[strings.LastIndexByte(strings.TrimSuffix(strings.TrimRight(before, " \t"), "\\\n"), '\n')+1:], after) {
			snippets = append(snippets, snippet)
		}
	}
	return snippets
}

const maxCommand = 400

// isPipeline decides by the rest of the line whether a bar before a shell's name is a pipe.
func isPipeline(before, after string) bool {
	after = strings.TrimSpace(after)
	command := strings.TrimSpace(before[strings.LastIndexByte(before, '|')+1:])
	isCell := strings.HasPrefix(after, "|")
	lastWord := strings.TrimSpace(before)
	lastWord = lastWord[max(0, len(lastWord)-len(`|"powershell"`)):]
	switch {
	case strings.HasSuffix(before, "|"), shellChoice().MatchString(lastWord) && !commandWord().MatchString(command):
		return false
	case isCell && (strings.TrimSpace(before) == "" || strings.TrimSpace(before)[0] == '|'):
		return false
	case commandWord().MatchString(command):
		return true
	case isCell || after != "" && isLetter(after[0]):
		return false
	}
	return command == "" || strings.Contains(command, facts.Hole) || strings.Contains(command, " ") && !strings.Contains(command, ":") && !strings.Contains(before, "|")
}
