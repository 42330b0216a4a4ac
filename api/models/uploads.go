package models

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/catalog"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// BuiltIn is the failure of replacing or deleting a built-in environment.
const BuiltIn envs.Code = "built_in"

const longestName = 100

// CheckName refuses a name that would need quoting in a path or on a command line.
func CheckName(name string) error {
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	odd := func(r rune) bool { return !alphanumeric(r) && !unicode.IsMark(r) && !strings.ContainsRune("._-", r) }
	first, _ := utf8.DecodeRuneInString(name)
	if !alphanumeric(first) || strings.ContainsFunc(name, odd) || utf8.RuneCountInString(name) > longestName {
		return envs.Invalidf(
			`a name is up to %d letters, digits, ".", "_" and "-", and starts with a letter or a digit; found %.120q`, longestName, name)
	}
	return nil
}

// isReserved reports whether a name always stands for a built-in. An upload may take the
// name of a built-in program, which it hides: those are the names of users' own files too.
func isReserved(name string) bool {
	return slices.Contains(catalog.Names(), name) && !catalog.IsProgram(name)
}

// CheckUpload refuses a name under which no file can be stored.
func CheckUpload(name string) error {
	if isReserved(name) {
		return envs.Errorf(BuiltIn, "%q is built in, and cannot be replaced or deleted", name)
	}
	return CheckName(name)
}

// Put checks a model file and stores it, and reports whether the name is new.
func (l *Library) Put(ctx context.Context, name string, data []byte) (m *envs.Model, created bool, err error) {
	loaded, summary, err := l.readUpload(ctx, name, data)
	if err != nil {
		return nil, false, err
	}
	created, err = l.store.PutModel(ctx, name, loaded.File, summary)
	return loaded.Model, created, err
}

// Add is Put for a name that must stand for no model yet, not even a built-in program.
func (l *Library) Add(ctx context.Context, name string, data []byte) (m *envs.Model, created bool, err error) {
	loaded, summary, err := l.readUpload(ctx, name, data)
	if err != nil {
		return nil, false, err
	}
	if catalog.IsProgram(name) {
		return nil, false, envs.Errorf(store.NameTaken, "%q is the name of a built-in program", name)
	}
	err = l.store.AddModel(ctx, name, loaded.File, summary)
	return loaded.Model, err == nil, err
}

func (l *Library) readUpload(ctx context.Context, name string, data []byte) (loaded *Loaded, summary []byte, err error) {
	if err := CheckUpload(name); err != nil {
		return nil, nil, err
	}
	if loaded, err = l.base(ctx, problem.Problem{Env: name}, store.NewContent(data)); err != nil {
		return nil, nil, err
	}
	summary, err = json.Marshal(problem.Summarise(name, loaded.Model))
	return loaded, summary, err
}

// Delete frees a name. Whatever plays its model goes on doing so.
func (l *Library) Delete(ctx context.Context, name string) error {
	if err := CheckUpload(name); err != nil {
		return err
	}
	err := l.store.DeleteModel(ctx, name)
	if envs.CodeOf(err) == envs.NotFound && catalog.IsProgram(name) {
		return envs.Errorf(BuiltIn, "%q is built in, and cannot be deleted", name)
	}
	return err
}

// List gives the built-in environments and then the uploaded ones.
func (l *Library) List(ctx context.Context) (problem.Listing, error) {
	var listing problem.Listing
	uploads, err := l.store.Models(ctx)
	if err != nil {
		return listing, err
	}
	for _, name := range catalog.Names() {
		if slices.ContainsFunc(uploads, func(upload store.Model) bool { return upload.Name == name }) {
			continue
		}
		loaded, err := l.LoadFile(ctx, problem.Problem{Env: name}, store.Content{})
		if envs.CodeOf(err) == envs.LimitExceeded {
			continue // this server's limits rule out the default size
		} else if err != nil {
			return listing, err
		}
		listing.Envs = append(listing.Envs, problem.Summarise(name, loaded.Model))
	}
	for _, upload := range uploads {
		var summary problem.Summary
		if err := strictjson.Trusted(upload.Summary, &summary); err != nil {
			return listing, err
		}
		listing.Envs = append(listing.Envs, summary)
	}
	return listing, nil
}
