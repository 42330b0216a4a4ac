package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/beliefgym/beliefgym/api/store"
	"github.com/beliefgym/beliefgym/api/store/storetest"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
)

func wantError(t *testing.T, err error, code envs.Code, text string) {
	t.Helper()
	if envs.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %q (%v), want %q with %q", envs.CodeOf(err), err, code, text)
	}
	if strings.Contains(err.Error(), storetest.Password) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("the error holds the password or several lines: %v", err)
	}
}

func put(t *testing.T, s *store.Store, name, text string) store.Content {
	t.Helper()
	file := store.NewContent([]byte(text))
	_, err := s.PutModel(t.Context(), name, file, []byte("about "+name))
	envtest.OK(t, err)
	return file
}

func stored(t *testing.T, s *store.Store, file store.Content) bool {
	t.Helper()
	got, err := s.Content(t.Context(), file.Hash)
	if envs.CodeOf(err) == envs.NotFound {
		return false
	}
	envtest.OK(t, err)
	if !bytes.Equal(got.Data, file.Data) {
		t.Fatal("the stored file differs")
	}
	return true
}

func execute(t *testing.T, s *store.Store, statement string) {
	t.Helper()
	envtest.OK(t, s.Write(t.Context(), func(tx *store.Tx) error {
		ctx, raw := tx.SQL()
		_, err := raw.ExecContext(ctx, statement)
		return err
	}))
}

func TestStore(t *testing.T) {
	t.Parallel()
	storetest.OnEach(t, func(t *testing.T, newDatabase storetest.NewDatabase) {
		for name, test := range map[string]func(*testing.T, string){
			"models are shared and survive":      testModels,
			"of many, one gets a new name":       testAddedModel,
			"files go with their last holder":    testCollection,
			"a large file is kept exactly":       testLargeFile,
			"servers take only their instances":  testInstances,
			"a group goes with its blocks":       testDeletedGroup,
			"many open and write at once":        testConcurrentUse,
			"a newer version's tables are alien": testNewerVersion,
		} {
			t.Run(name, func(t *testing.T) { test(t, newDatabase(t)) })
		}
	})
}

func testAddedModel(t *testing.T, location string) {
	var group errgroup.Group
	winners := make(chan byte, 8)
	for rival := range byte(cap(winners)) {
		s := storetest.Open(t, location)
		group.Go(func() error {
			err := s.AddModel(t.Context(), "m", store.NewContent([]byte{rival}), nil)
			if err == nil {
				winners <- rival
			} else if envs.CodeOf(err) != store.NameTaken {
				return err
			}
			return nil
		})
	}
	envtest.OK(t, group.Wait())
	kept := envtest.Must(storetest.Open(t, location).ModelFile(t.Context(), "m"))
	if won := len(winners); won != 1 || kept.Data[0] != <-winners {
		t.Errorf("%d got the name, and the file of %d was kept", won, kept.Data[0])
	}
}

func testModels(t *testing.T, location string) {
	ctx, first, second := t.Context(), storetest.Open(t, location), storetest.Open(t, location)
	for _, wantCreated := range []bool{true, false} {
		created, err := first.PutModel(ctx, "é'; --", store.NewContent([]byte("123")), nil)
		if envtest.OK(t, err); created != wantCreated {
			t.Fatalf("created = %v", created)
		}
	}
	file := put(t, first, "a", "\xff\x00 not text")
	envtest.OK(t, first.Close())

	models, err := second.Models(ctx)
	if envtest.OK(t, err); len(models) != 2 || models[0].Hash != file.Hash || string(models[0].Summary) != "about a" {
		t.Fatalf("models = %+v", models)
	}
	got, err := second.ModelFile(ctx, "é'; --")
	if envtest.OK(t, err); string(got.Data) != "123" {
		t.Fatalf("file = %q", got.Data)
	}
	envtest.OK(t, second.DeleteModel(ctx, "a"))
	wantError(t, second.DeleteModel(ctx, "a"), envs.NotFound, `"a"`)
	_, err = second.Model(ctx, "a")
	wantError(t, err, envs.NotFound, `"a"`)
}

func testCollection(t *testing.T, location string) {
	s := storetest.Open(t, location)
	old := put(t, s, "a", "old")
	put(t, s, "b", "old")
	put(t, s, "a", "new")
	if !stored(t, s, old) {
		t.Fatal("a file that b names was collected")
	}
	envtest.OK(t, s.DeleteModel(t.Context(), "b"))
	if stored(t, s, old) {
		t.Fatal("a file that nothing names was kept")
	}
}

func testLargeFile(t *testing.T, location string) {
	data := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	s := storetest.Open(t, location)
	if !stored(t, s, put(t, s, "large", string(data))) {
		t.Fatal("not stored")
	}
}

func testInstances(t *testing.T, location string) {
	ctx, s := t.Context(), storetest.Open(t, location)
	file := put(t, s, "m", "deleted while an instance plays it")
	envtest.OK(t, s.DeleteModel(ctx, "m"))
	saved := []store.Instance{{ID: "a", State: []byte{0}, Model: file}, {ID: "b", State: []byte{1}, Model: file}}
	envtest.OK(t, s.MarkStopping(ctx, "one", time.Minute), s.MarkStopping(ctx, "killed", -time.Second))
	if _, moreToCome, err := s.SavedInstances(ctx); err != nil || !moreToCome {
		t.Fatalf("a stopping server is not awaited: %v", err)
	}
	envtest.OK(t, s.SaveInstances(ctx, "one", saved), s.SaveInstances(ctx, "one", saved))
	keys, moreToCome, err := s.SavedInstances(ctx)
	if err != nil || len(keys) != 2 || moreToCome {
		t.Fatal(keys, moreToCome, err)
	}
	for _, key := range keys {
		if row := envtest.Must(s.SavedInstance(ctx, key)); row.State[0] != key.ID[0]-'a' || row.Model.Hash != file.Hash || !stored(t, s, file) {
			t.Fatalf("%v is %v", key, row)
		}
		envtest.OK(t, s.TakeInstance(ctx, key))
		if err := s.TakeInstance(ctx, key); envs.CodeOf(err) != envs.NotFound {
			t.Fatalf("taking a row again gave %v", err)
		}
	}
	if stored(t, s, file) {
		t.Fatal("the file outlived its instances")
	}
	envtest.OK(t, s.EndInstances(ctx, []string{"a", "a"}))
	if !envtest.Must(s.InstanceEnded(ctx, "a")) || envtest.Must(s.InstanceEnded(ctx, "b")) {
		t.Error("the wrong instances have ended")
	}
}

func testDeletedGroup(t *testing.T, location string) {
	s := storetest.Open(t, location)
	envtest.OK(t, s.Write(t.Context(), func(tx *store.Tx) error {
		return errors.Join(tx.AddRun(store.Run{ID: "1", Name: "seed", Group: "g", Header: []byte{1}}),
			tx.AddRun(store.Run{ID: "2", Name: "alone", Header: []byte{1}}), tx.PutBlock("1", "latest", store.Block{Stop: 1, Data: []byte{1}}))
	}))
	envtest.OK(t, s.DeleteGroup(t.Context(), "g"))
	wantError(t, s.DeleteGroup(t.Context(), ""), envs.NotFound, "group")
	if left := envtest.Must(ask(t, s, `SELECT name FROM runs WHERE NOT EXISTS (SELECT 1 FROM run_blocks) ORDER BY id`)); left != "alone" {
		t.Errorf("%s is left", left)
	}
}

// Each process keeps dropping and regaining a file that the others use too.
func testConcurrentUse(t *testing.T, location string) {
	var group errgroup.Group
	for process := range 4 {
		group.Go(func() error {
			s, err := store.Open(t.Context(), location)
			if err != nil {
				return err
			}
			defer func() { _ = s.Close() }()
			name := fmt.Sprint(process)
			for round := range 10 {
				file := store.NewContent([]byte{byte(round % 2)})
				if _, err := s.PutModel(t.Context(), name, file, nil); err != nil {
					return err
				}
				if got, err := s.ModelFile(t.Context(), name); err != nil || !bytes.Equal(got.Data, file.Data) {
					return fmt.Errorf("read back %v: %w", got.Data, err)
				}
			}
			return nil
		})
	}
	envtest.OK(t, group.Wait())
}

func testNewerVersion(t *testing.T, location string) {
	execute(t, storetest.Open(t, location), `INSERT INTO beliefgym_versions (version_id, is_applied) VALUES (9999, true)`)
	_, err := store.Open(t.Context(), location)
	wantError(t, err, store.Unavailable, "newer beliefgym")
}

func TestOddPathsNameTheFileAsWritten(t *testing.T) {
	for _, name := range []string{"what?mode=memory.db", "50% #1 é/a%20b.db", ":memory:", "file:x.db"} {
		t.Chdir(t.TempDir())
		s := storetest.Open(t, name)
		put(t, s, "m", "text")
		envtest.OK(t, s.Close())
		if data, err := os.ReadFile(name); err != nil || !bytes.Contains(data, []byte("about m")) {
			t.Errorf("%s does not hold the model (%v)", name, err)
		}
	}
}

func TestDefaultPathIsInTheDataFolder(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("XDG_DATA_HOME", folder)
	if got := storetest.Open(t, "").String(); got != filepath.Join(folder, "beliefgym", "beliefgym.db") {
		t.Fatal(got)
	}
}

func TestBadLocationsAreRefusedWithoutTheirPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"postgress://u:PW@127.0.0.1/db", "postgres:/u:PW@127.0.0.1/db", "host=127.0.0.1 password=PW",
		"postgres://u:PW@127.0.0.1:port/db", "postgres://u:PW@127.0.0.1/db?sslmode=nonsense",
		"postgres://127.0.0.1:1/PW@127.0.0.1/db", "postgres://u:PW%zz@127.0.0.1/db",
	} {
		_, err := store.Open(t.Context(), strings.ReplaceAll(location, "PW", storetest.Password))
		wantError(t, err, envs.InvalidRequest, "--db")
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	path, text := storetest.NewFile(t), strings.Repeat("discount: 0.95\n", 100)
	envtest.OK(t, os.WriteFile(path, []byte(text), 0o600))
	_, err := store.Open(t.Context(), path)
	wantError(t, err, store.Unavailable, "not a database")
	if after, _ := os.ReadFile(path); string(after) != text {
		t.Fatal("the file was changed")
	}
	_, err = store.Open(t.Context(), t.TempDir())
	wantError(t, err, store.Unavailable, "is a folder")
}

func TestFullDiskKeepsTheOldModel(t *testing.T) {
	s := storetest.OpenFile(t)
	old := put(t, s, "m", "old")
	execute(t, s, `PRAGMA max_page_count = 100`) // SQLite then fails as it does on a full disk
	_, err := s.PutModel(t.Context(), "m", store.NewContent(make([]byte, 1<<20)), nil)
	wantError(t, err, store.Full, "is full")
	if got, err := s.Model(t.Context(), "m"); err != nil || got.Hash != old.Hash || !stored(t, s, old) {
		t.Fatalf("the old model is gone: %v", err)
	}
}

func TestDeletedFileIsReported(t *testing.T) {
	path := storetest.NewFile(t)
	s := storetest.Open(t, path)
	envtest.OK(t, os.Remove(path))
	_, err := s.PutModel(t.Context(), "m", store.NewContent([]byte("text")), nil)
	wantError(t, err, store.Unavailable, "deleted")
}

func TestLostPostgresIsReportedAndFoundAgain(t *testing.T) {
	t.Parallel()
	postgres := storetest.StartPostgres(t)
	location := postgres.NewDatabase(t)
	s := storetest.Open(t, location)
	file := put(t, s, "m", "text")

	postgres.Stop()
	for range 3 { // both a broken connection and a refused one
		_, err := s.Models(t.Context())
		wantError(t, err, store.Unavailable, "127.0.0.1")
	}
	_, err := store.Open(t.Context(), location)
	wantError(t, err, store.Unavailable, "refused")

	envtest.OK(t, postgres.Start(t.Context()))
	if !stored(t, s, file) {
		t.Fatal("the file was lost")
	}
}

func TestCancellationIsNotADatabaseFailure(t *testing.T) {
	s := storetest.OpenFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	err := s.Write(ctx, func(*store.Tx) error {
		cancel()
		return sql.ErrTxDone
	})
	if envs.CodeOf(err) != "" || err == nil {
		t.Fatal(err)
	}
}
