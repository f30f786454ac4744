package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	mergedPath = "module"
	// apidiff compares only the names that start with a capital letter.
	publicPrefix, privatePrefix = "Go ", "private "
)

// exportGoAPI returns the export data of a module, with all its packages merged into one.
//
// apidiff follows an alias only within one package. It would report a type that has moved, and has left an alias behind,
// as changed wherever it is used, and would never compare its fields and methods. In one package, a move is a rename.
func exportGoAPI(tree string) ([]byte, error) {
	loaded, err := loadModule(tree)
	if err != nil {
		return nil, err
	}
	merged := types.NewPackage(mergedPath, mergedPath)
	for _, pkg := range loaded {
		folder := relativePath(pkg)
		for _, name := range pkg.Types.Scope().Names() {
			prefix := privatePrefix
			if token.IsExported(name) && !slices.Contains(strings.Split(folder, "/"), "internal") {
				prefix = publicPrefix
			}
			merged.Scope().Insert(moveTo(merged, prefix+folder+"."+name, pkg.Types.Scope().Lookup(name)))
		}
	}
	var data bytes.Buffer
	err = gcexportdata.Write(&data, token.NewFileSet(), merged) // An empty file set leaves out this machine's paths.
	return data.Bytes(), err
}

// loadModule loads the packages that are API, and the internal ones that their aliases may lead to.
func loadModule(tree string) ([]*packages.Package, error) {
	listed, err := packages.Load(&packages.Config{Dir: tree, Mode: packages.NeedName | packages.NeedModule}, "./...")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, pkg := range listed {
		if top, _, _ := strings.Cut(relativePath(pkg), "/"); pkg.Name != "main" && top != "test" && top != "hack" {
			paths = append(paths, pkg.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Dir: tree, Mode: packages.NeedName | packages.NeedModule | packages.NeedTypes}, paths...)
	for _, pkg := range loaded {
		for _, problem := range pkg.Errors {
			err = errors.Join(err, problem)
		}
	}
	return loaded, err
}

func relativePath(pkg *packages.Package) string {
	return strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path+"/")
}

func moveTo(pkg *types.Package, name string, object types.Object) types.Object {
	switch object := object.(type) {
	case *types.TypeName:
		if generic := forwardedGeneric(object.Type()); generic != nil {
			alias := types.NewTypeName(token.NoPos, pkg, name, nil)
			return types.NewAlias(alias, generic).Obj()
		}
		// Overwritten in place, since every use of the type points to this object.
		*object = *types.NewTypeName(token.NoPos, pkg, name, object.Type())
		return object
	case *types.Const:
		return types.NewConst(token.NoPos, pkg, name, object.Type(), object.Val())
	case *types.Func:
		return types.NewFunc(token.NoPos, pkg, name, object.Signature())
	default:
		return types.NewVar(token.NoPos, pkg, name, object.Type())
	}
}

// forwardedGeneric returns B for the alias A[T] = B[T], which apidiff would take for one instance of B.
func forwardedGeneric(t types.Type) *types.Named {
	alias, isAlias := t.(*types.Alias)
	target, isNamed := types.Unalias(t).(*types.Named)
	if !isAlias || !isNamed || alias.TypeParams().Len() == 0 || alias.TypeParams().Len() != target.TypeArgs().Len() {
		return nil
	}
	for i := range target.TypeArgs().Len() {
		if target.TypeArgs().At(i) != types.Type(alias.TypeParams().At(i)) {
			return nil
		}
	}
	return target.Origin()
}

var changedDefaultConstant = regexp.MustCompile(`^Go \S+\.\w*Default\w*: value changed `)

func compareGoAPI(released, current []byte) (changes []change, err error) {
	was, wasErr := importGoAPI(released)
	now, nowErr := importGoAPI(current)
	if err := errors.Join(wasErr, nowErr); err != nil {
		return nil, fmt.Errorf("reading export data: %w", err)
	}
	for _, c := range apidiff.Changes(was, now).Changes {
		if !c.Compatible {
			changes = append(changes, change{message: c.Message, ofDefault: changedDefaultConstant.MatchString(c.Message)})
		}
	}
	return changes, nil
}

func importGoAPI(data []byte) (*types.Package, error) {
	return gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, mergedPath)
}
