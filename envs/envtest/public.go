package envtest

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/modelfile"
)

// PublicModel is a row of index.tsv in the folder named by BELIEFGYM_MODELS. A
// value that the table leaves blank is NaN, and a blank count is 0.
type PublicModel struct {
	File            string // relative to the folder
	Path            string
	Expect          string // "load", "refuse" or "policy"
	States, Actions int
	Discount        float64
	Horizon3        float64 // the optimum at horizon 3
	FullyObserved50 float64 // the optimum at horizon 50 when the state is seen
	Lower, Upper    float64 // bounds on the infinite-horizon optimum
	Slack           float64 // how far a correct interval may miss those bounds
}

// ModelPath gives the path of a public model file; see [Need] for when there is none.
func ModelPath(tb testing.TB, file string) string {
	tb.Helper()
	folder := os.Getenv("BELIEFGYM_MODELS")
	Need(tb, Models, folder != "")
	return filepath.Join(folder, file)
}

// ModelFile reads a public model file.
func ModelFile(tb testing.TB, file string) []byte {
	tb.Helper()
	data, err := os.ReadFile(ModelPath(tb, file))
	OK(tb, err)
	return data
}

// Model loads a public model file, or fails the test.
func Model(tb testing.TB, file string) *envs.Model {
	tb.Helper()
	m, err := modelfile.Read(ModelFile(tb, file), envs.Limits{})
	OK(tb, err)
	return m
}

// Index reads the table of public models.
func Index(tb testing.TB) []PublicModel {
	tb.Helper()
	reader := csv.NewReader(strings.NewReader(string(ModelFile(tb, "index.tsv"))))
	reader.Comma, reader.LazyQuotes = '\t', true
	records, err := reader.ReadAll()
	OK(tb, err)
	var index []PublicModel
	for _, record := range records[1:] {
		text := func(column string) string { return record[slices.Index(records[0], column)] }
		number := func(column string, blank float64) float64 {
			if value, err := strconv.ParseFloat(text(column), 64); err == nil {
				return value
			}
			return blank
		}
		index = append(index, PublicModel{
			File: text("file"), Path: ModelPath(tb, text("file")), Expect: text("expect"),
			States: int(number("states", 0)), Actions: int(number("actions", 0)), Discount: number("discount", math.NaN()),
			Horizon3: number("horizon_3", math.NaN()), FullyObserved50: number("fully_observed_50", math.NaN()),
			Lower: number("lower", math.NaN()), Upper: number("upper", math.NaN()), Slack: number("slack", math.NaN()),
		})
	}
	return index
}
