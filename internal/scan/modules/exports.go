package modules

import (
	"context"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Answer is a yes or no that unreadable code can leave open.
type Answer uint8

// The answers, from weakest to strongest.
const (
	No Answer = iota
	Maybe
	Yes
)

// EntryExports reports whether the mod.ts in dir exports name, reading no more files than that takes.
// Its error is never the plugin's fault.
func EntryExports(ctx context.Context, dir, name string, pool *worker.Pool) (Answer, error) {
	snapshot, err := source.Unlisted(dir, "")
	if machine.Failed(err) {
		return Maybe, err
	} else if err != nil {
		return Maybe, nil
	}
	defer snapshot.Seal()
	entry, err := snapshot.File(source.Entry)
	if err != nil {
		return Maybe, snapshot.Err()
	}
	program := Load(ctx, snapshot, AnyFile, Packages{}, pool)
	defer program.Close()
	answer := program.exports(program.Code(entry), name, map[*Module]bool{})
	return answer, program.Err()
}

func (p *Program) exports(module *Module, name string, visited map[*Module]bool) (answer Answer) {
	tree := module.Tree
	if tree == nil {
		return Maybe
	}
	visited[module] = true
	for statement := range tree.Children(0) {
		if tree.Kind(statement) != syntax.Export || tree.Has(statement, syntax.Default) {
			continue
		}
		first := statement + 1
		for declared := range scope.Declared(tree, first) {
			if tree.Name(declared) == name {
				return Yes
			}
		}
		for specifier := range tree.Children(first) {
			if kind := tree.Kind(first); kind == syntax.ExportList && tree.Name(tree.Last(specifier)) == name ||
				kind == syntax.Namespace && tree.Name(specifier) == name {
				return Yes
			}
		}
		if tree.Kind(first) != syntax.String {
			continue
		}
		if target := p.Resolve(module.Name, tree.Name(first), false); target.Origin != Local {
			answer = max(answer, Maybe)
		} else if other := p.Code(target.File); !visited[other] {
			answer = max(answer, p.exports(other, name, visited))
		}
	}
	return answer
}
