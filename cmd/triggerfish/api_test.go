package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

const modulePath = "github.com/triggerfish/triggerfish/"

func isInternal(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path(), modulePath) && strings.Contains(pkg.Path()+"/", "/internal/")
}

// exportedObjects maps "package.Name" to each export of the public packages.
func exportedObjects(t *testing.T) map[string]types.Object {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testtools.Root()}, "./...")
	reeftest.Must(t, err)
	objects := map[string]types.Object{}
	for _, pkg := range loaded {
		if pkg.Name == "main" || isInternal(pkg.Types) {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				objects[pkg.Name+"."+name] = object
			}
		}
	}
	return objects
}

// Every line of .ci/api.txt is a promise, so a change to it must show in review.
func TestExportedAPIIsListed(t *testing.T) {
	t.Parallel()
	var lines []string
	for name, object := range exportedObjects(t) {
		lines = append(lines, describeExport(name, object)...)
	}
	slices.Sort(lines)
	expectGenerated(t, ".ci/api.txt", strings.Join(lines, "\n")+"\n")
}

// An internal type that callers can reach could no longer be changed. One that has a public alias is in the list.
func TestExportedAPIShowsNoInternalType(t *testing.T) {
	t.Parallel()
	objects, listed := exportedObjects(t), map[types.Type]bool{}
	for _, object := range objects {
		_, isAlias := object.Type().(*types.Alias)
		listed[types.Unalias(object.Type())] = listed[types.Unalias(object.Type())] || isAlias
	}
	for name, object := range objects {
		seen := map[types.Type]bool{}
		for queue := []types.Type{object.Type()}; len(queue) > 0; queue = queue[1:] {
			next := types.Unalias(queue[0])
			if seen[next] {
				continue
			}
			seen[next] = true
			if named, ok := next.(*types.Named); ok && isInternal(named.Obj().Pkg()) && !listed[next] {
				t.Errorf("%s shows %s", name, named)
			} else {
				queue = append(queue, visibleParts(next)...)
			}
		}
	}
}

// visibleParts returns the types that a caller reaches in one step from a value of the given type.
func visibleParts(of types.Type) (parts []types.Type) {
	for _, receiver := range []types.Type{of, types.NewPointer(of)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				parts = append(parts, method.Obj().Type())
			}
		}
	}
	switch of := of.(type) {
	case *types.Named:
		parts = append(slices.AppendSeq(parts, of.TypeArgs().Types()), of.Underlying())
	case *types.Struct:
		for field := range of.Fields() {
			if field.Exported() {
				parts = append(parts, field.Type())
			} else if field.Embedded() { // only what it promotes can be reached
				parts = append(parts, field.Type().Underlying())
			}
		}
	case *types.Signature:
		parts = append(parts, of.Params(), of.Results())
	case *types.Tuple:
		for variable := range of.Variables() {
			parts = append(parts, variable.Type())
		}
	case *types.Map:
		parts = append(parts, of.Key(), of.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, of.Elem())
	}
	return parts
}

func describeExport(name string, object types.Object) (lines []string) {
	add := func(name string, of types.Type) {
		lines = append(lines, name+" "+types.TypeString(of, (*types.Package).Name))
	}
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s = %s", name, constant.Val())}
	}
	if _, isType := object.(*types.TypeName); !isType {
		add(name, object.Type())
		return lines
	}
	if alias, ok := object.Type().(*types.Alias); ok {
		add(name+" =", alias.Rhs())
		if !isInternal(alias.Rhs().(interface{ Obj() *types.TypeName }).Obj().Pkg()) {
			return lines // its members are listed under its other name
		}
	}
	if record, ok := object.Type().Underlying().(*types.Struct); ok {
		lines = append(lines, name+" struct")
		for field := range record.Fields() {
			if field.Exported() {
				add(name+"."+field.Name(), field.Type())
			}
		}
	} else {
		add(name, object.Type().Underlying())
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			add(name+"."+method.Obj().Name(), method.Type())
		}
	}
	return lines
}
