package oracle_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A grammar holds each rule's productions. testdata/grammar.txt explains the notation.
type grammar map[string][]string

var (
	ruleHeading = regexp.MustCompile(`^== ([a-z]+)`)
	ruleUse     = regexp.MustCompile(`@([a-z]+)\(`)
	localName   = regexp.MustCompile(`\$([a-zA-Z]+)`)
)

func readGrammar(t *testing.T) grammar {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "grammar.txt"))
	if err != nil {
		t.Fatal(err)
	}
	g, rule := grammar{}, ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if heading := ruleHeading.FindStringSubmatch(line); heading != nil {
			rule = heading[1]
		} else if line != "" && !strings.HasPrefix(line, "//") {
			g[rule] = append(g[rule], line)
		}
	}
	return g
}

// draw returns n different programs. Most are small, so that a miss is easy to read.
func (g grammar) draw(seed uint64, n int) (programs []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	seen := map[string]bool{}
	for len(programs) < n {
		d := derivation{grammar: g, random: random}
		program := d.expand("@program()", 3+random.IntN(1+random.IntN(7)))
		if !seen[program] && len(program) < 2000 {
			seen[program] = true
			programs = append(programs, program)
		}
	}
	return programs
}

// A derivation makes one program.
type derivation struct {
	grammar grammar
	random  *rand.Rand
	scopes  int
}

// expand replaces each use of a rule in text. Below depth, a rule gives its first production.
func (d *derivation) expand(text string, depth int) string {
	use := ruleUse.FindStringSubmatchIndex(text)
	if use == nil {
		return text
	}
	productions := d.grammar[text[use[2]:use[3]]]
	production := productions[0]
	if depth > 0 {
		production = productions[d.random.IntN(len(productions))]
	}
	if localName.MatchString(production) {
		d.scopes++
		production = localName.ReplaceAllString(production, "${1}"+strconv.Itoa(d.scopes))
	}
	args, rest := splitArguments(text[use[1]:])
	for i, arg := range args {
		production = strings.ReplaceAll(production, "%"+strconv.Itoa(i+1), d.expand(arg, depth))
	}
	return text[:use[0]] + d.expand(production, depth-1) + d.expand(rest, depth)
}

// splitArguments splits text at its outer commas, up to the bracket that closes the list.
func splitArguments(text string) (args []string, rest string) {
	start, open := 0, 0
	for i, c := range text {
		switch {
		case open == 0 && (c == ',' || c == ')'):
			args = append(args, strings.TrimSpace(text[start:i]))
			start = i + 1
			if c == ')' {
				return args, text[start:]
			}
		case strings.ContainsRune("([{", c):
			open++
		case strings.ContainsRune(")]}", c):
			open--
		}
	}
	panic("the grammar has an unclosed bracket: " + text)
}
