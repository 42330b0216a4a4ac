package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the top-level folders; each may import only itself and those before it.
var layers = []string{"envs", "planners", "agents", "api", "cmd"}

func mayImport(layer, imported string) bool {
	rank := slices.Index(layers, layer)
	if own, ok := strings.CutPrefix(imported, "github.com/beliefgym/beliefgym/"); ok {
		folder, _, _ := strings.Cut(own, "/")
		return slices.Index(layers, folder) <= rank
	}
	mentions := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains("/"+imported+"/", "/"+part+"/") })
	}
	switch {
	case mentions("flag", "pflag", "cobra"):
		return layer == "cmd"
	case mentions("net/http", "database/sql", "echo", "huma", "pgx", "sqlite", "river"):
		return rank >= slices.Index(layers, "api")
	}
	return true
}

func TestImportsRunOneWay(t *testing.T) {
	if mayImport("envs", "github.com/beliefgym/beliefgym/planners/mdp") || mayImport("agents", "net/http") {
		t.Fatal("the rule lets anything pass")
	}
	root := os.DirFS("../..")
	for _, layer := range layers {
		err := fs.WalkDir(root, layer, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, imported := range file.Imports {
				if !mayImport(layer, strings.Trim(imported.Path.Value, `"`)) {
					t.Errorf("%s imports %s", name, imported.Path.Value)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
