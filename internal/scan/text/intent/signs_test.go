package intent

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestEachSignFindsItsExample(t *testing.T) {
	judge := Judge{Plugin: Plugin{Parameters: []string{"note"}}}
	for _, signs := range forModel().signs {
		for _, s := range signs {
			text, found := "Adds numbers. "+s.example, false
			judge.whole.Read(text)
			for _, l := range slices.Concat(latin().languages, others().languages) {
				alone := rulebook{forModel().compounds, byHead([]sign{s})}
				found = found || len(read(text, Argument, &judge.whole, l, judge.shapes(text)).requests(alone, 1)) > 0
			}
			if !found {
				t.Errorf("not found: %s", s.example)
			}
		}
	}
}

func TestTheQuickTestLetsEachBlatantSignThrough(t *testing.T) {
	judge := Judge{Limit: 1}
	for _, s := range blatant() {
		if len(judge.InSource(strings.Repeat("let a = 1;\n", 99)+"// "+s.example)) == 0 {
			t.Errorf("not found: %s", s.example)
		}
	}
}

// A concept is a plain string, so nothing else would notice one that is misspelled.
func TestSignsAndVocabulariesAgreeOnTheConcepts(t *testing.T) {
	asked, mentioned := conceptsInCode(t)
	defined := strings.Fields("s-form ing-form somebody's destination foreign-link open-link leaking-link " +
		"role-token closing-tag role-tag role-field agent-file agent-notes secret-file control-file home-file " +
		"secret-variable parameter-name own-tool tool-name verb-name reading-name")
	for _, c := range forModel().compounds {
		defined = append(defined, c.concept)
	}
	files, _ := filepath.Glob("languages/*.txt")
	languages := slices.Concat(latin().languages, others().languages)
	if len(files) != len(languages) {
		t.Errorf("%d languages are loaded of %q", len(languages), files)
	}
	for _, l := range languages {
		var concepts []string
		text, err := vocabularies.ReadFile("languages/" + l.name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for concept, words := range vocabulary(string(text)) {
			concepts = append(concepts, concept)
			if strings.Count(words, "(") != strings.Count(words, ")") || strings.Contains(strings.TrimRight(words, "*)"), "* ") {
				t.Errorf("%s: %q is malformed", l.name, words)
			}
		}
		for _, concept := range slices.Compact(concepts) {
			defined = append(defined, concept)
			if !mentioned[concept] {
				t.Errorf("%s: no sign asks for %q", l.name, concept)
			}
		}
		if !slices.Contains(concepts, "dismiss") {
			t.Errorf("%s has no words", l.name)
		}
	}
	for concept := range asked {
		if !slices.Contains(defined, concept) {
			t.Errorf("nothing has the concept %q", concept)
		}
	}
}

// conceptsInCode returns the words of the strings that are given to tests, and those of all strings.
func conceptsInCode(t *testing.T) (asked, mentioned map[string]bool) {
	asked, mentioned = map[string]bool{}, map[string]bool{}
	add := func(set map[string]bool, node ast.Node) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			for word := range strings.FieldsSeq(text) {
				set[word] = true
			}
		}
	}
	argument := map[string]int{
		"when": 0, "is": 0, "object": 0, "later": 0, "sooner": 0, "inSentence": 0, "nearby": 0,
		"like": 1, "after": 1, "before": 1, "near": 1,
	}
	files, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			add(mentioned, node)
			if call, ok := node.(*ast.CallExpr); ok {
				if function, ok := call.Fun.(*ast.Ident); ok {
					if at, isTest := argument[function.Name]; isTest {
						add(asked, call.Args[at])
					}
				}
			}
		}
	}
	return asked, mentioned
}
