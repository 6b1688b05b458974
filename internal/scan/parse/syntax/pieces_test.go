package syntax

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestPiecesGiveWhatTheWholeDoes(t *testing.T) {
	plain := []string{
		"export function f(a){return a+1}", "const b={c:[1,2]};", "class A extends B{m(){var x}}", "if(a)b();else(c);", "do x();while(y);",
		"try{a()}finally{b()}", "var é=`${a}`;", "l:{}function g(){}", "for(;;);",
	}
	// Each of these has what looks like a place to cut.
	misleading := []string{
		`x=";const a=eval(b);";`, "x=`;var a;${b}export c`;", "x=/;function f/g;", `function f(){"}";var a;const b="{"}`, `x="{";`,
	}
	random, cut := rand.New(rand.NewPCG(3, 4)), 0
	for round := range 16 {
		var code strings.Builder
		for code.Len() < 3*minPiece {
			from := plain
			if round%2 == 1 && code.Len() > round*minPiece/7 {
				from = misleading[round/2%len(misleading):][:1]
			}
			code.WriteString(from[random.IntN(len(from))])
		}
		if round%8 == 2 {
			code.WriteString("a b;")
		}
		want, wantFailure := javaScriptGrammar().parse(code.String())
		got, failure := javaScriptGrammar().parseInPieces(code.String())
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(failure, wantFailure) || (failure != nil) != (round%8 == 2) {
			t.Errorf("round %d: got %d nodes and %v, want %d and %v", round, len(got), failure, len(want), wantFailure)
		}
		if len(guessCuts(code.String())) > 1 {
			cut++
		}
	}
	if cut < 14 {
		t.Errorf("only %d programs were cut", cut)
	}
}
