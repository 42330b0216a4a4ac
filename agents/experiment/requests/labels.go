package requests

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/beliefgym/beliefgym/agents/experiment"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/problem"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// EnvLabels is what programs know each of Envs by: its label, or else its name and the
// options that set it apart from other entries of that name.
func (r Request) EnvLabels() []string {
	labels, _ := r.envNames()
	return labels
}

// EnvTitles is what people read: each one's label, or else its name and all its options.
// Those that set it apart come last, since a plot shortens a title in the middle.
func (r Request) EnvTitles() []string {
	_, titles := r.envNames()
	return titles
}

// ListedName is the request's name, or else one made of its problems.
func (r Request) ListedName() string {
	const mostListed, longest = 3, 200
	titles := r.EnvTitles()
	for i, e := range r.Envs {
		titles[i] = strings.Join(append([]string{titles[i]}, slices.Sorted(maps.Keys(e.Sweep))...), " by ")
	}
	listed := strings.Join(titles, ", ")
	if len(titles) > mostListed {
		listed = fmt.Sprintf("%s and %d others", titles[0], len(titles)-1)
	}
	return cmp.Or(r.Name, fmt.Sprintf("%.*s", longest, envs.Printable(listed)))
}

// Title is a problem's name and all its options, as in "tiger accuracy=0.6".
func Title(p problem.Problem) string { return p.Env + describeSettings(optionsOf(p)) }

// SetTitles gives its title to each of a request's results.
func (r Request) SetTitles(results []experiment.Result) {
	titleOf := r.CaseTitles()
	for i, result := range results {
		results[i].Title = titleOf(result.Case)
	}
}

// CaseTitles returns a function that gives the title of any of the request's cases.
func (r Request) CaseTitles() func(experiment.Case) string {
	titles := r.EnvTitles()
	return func(c experiment.Case) string { return titles[c.Group] + describeSettings(c.Swept) }
}

func (r Request) envNames() (labels, titles []string) {
	type setting struct{ env, name, value string }
	entries, sharing := map[string]int{}, map[setting]int{}
	for _, e := range r.Envs {
		if e.Label == "" {
			entries[e.Env]++
			for name, value := range optionsOf(e.Problem) {
				sharing[setting{e.Env, name, SettingText(value)}]++
			}
		}
	}
	for _, e := range r.Envs {
		shared, own := map[string]any{}, map[string]any{}
		for name, value := range optionsOf(e.Problem) {
			if sharing[setting{e.Env, name, SettingText(value)}] == entries[e.Env] {
				shared[name] = value
			} else {
				own[name] = value
			}
		}
		labels = append(labels, cmp.Or(e.Label, e.Env+describeSettings(own)))
		titles = append(titles, cmp.Or(e.Label, e.Env+describeSettings(shared)+describeSettings(own)))
	}
	return labels, titles
}

// optionsOf lists what a problem sets, with its parameters among its options.
func optionsOf(p problem.Problem) map[string]any {
	options := map[string]any{}
	if encoded, err := json.Marshal(p); err == nil { // a NaN fails here, and is refused when the model loads
		_ = strictjson.Trusted(encoded, &options)
	}
	delete(options, "env")
	delete(options, "params")
	maps.Copy(options, p.Params)
	return options
}

// describeSettings cuts a long value, and adds a hash so that two maps that begin alike still differ.
func describeSettings(settings map[string]any) string {
	const longest, kept = 40, 24
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := strings.ReplaceAll(strings.Trim(SettingText(settings[name]), "\n"), "\n", "/")
		if utf8.RuneCountInString(value) > longest {
			value = fmt.Sprintf("%.*s…%.3x", kept, value, sha256.Sum256([]byte(value)))
		}
		fmt.Fprintf(&text, " %s=%s", name, value)
	}
	return text.String()
}
