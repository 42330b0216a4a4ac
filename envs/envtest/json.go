package envtest

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/beliefgym/beliefgym/envs/strictjson"
)

// JSON is a value that a test looks into. Raw is empty for one that is absent.
type JSON struct {
	Raw string
	Str string  // of a string
	Num float64 // of a number
}

// ParseJSON takes a valid document.
func ParseJSON[Text string | []byte](text Text) JSON {
	v := strictjson.Parse([]byte(text))
	return JSON{string(v.Raw), v.Text(), v.Number()}
}

func (j JSON) value() strictjson.Value { return strictjson.Value{Raw: []byte(j.Raw)} }

// Get follows names and indices, as in "results.0.mean". In a list, "name=tiger" is the
// first item with that member, a last "#" is the length, and any other "#" follows the
// rest of the path in each item. "[a,b]" makes a list of several paths.
func (j JSON) Get(path string) JSON {
	if path == "" {
		return j
	}
	var found []string
	if paths, several := strings.CutPrefix(path, "["); several {
		for path := range strings.SplitSeq(strings.TrimSuffix(paths, "]"), ",") {
			found = append(found, cmp.Or(j.Get(path).Raw, "null"))
		}
		return ParseJSON("[" + strings.Join(found, ",") + "]")
	}
	part, rest, _ := strings.Cut(path, ".")
	if !j.value().IsList() {
		return j.Map()[part].Get(rest)
	}
	if path == "#" {
		return ParseJSON(strconv.Itoa(len(j.Array())))
	}
	member, wanted, byMember := strings.Cut(part, "=")
	for i, item := range j.Array() {
		if part == strconv.Itoa(i) || byMember && item.Get(member).String() == wanted {
			return item.Get(rest)
		}
		if part == "#" && item.Get(rest).Exists() {
			found = append(found, item.Get(rest).Raw)
		}
	}
	if part != "#" {
		return JSON{}
	}
	return ParseJSON("[" + strings.Join(found, ",") + "]")
}

// Array is a list's items. Null has none, and any other value is its own only item.
func (j JSON) Array() (items []JSON) {
	if v := j.value(); !v.IsList() && !v.IsNull() {
		return []JSON{j}
	}
	for _, item := range j.value().All() {
		items = append(items, ParseJSON(item.Raw))
	}
	return items
}

// Map is an object's members.
func (j JSON) Map() map[string]JSON {
	members := map[string]JSON{}
	for name, member := range j.value().All() {
		members[name.Text()] = ParseJSON(member.Raw)
	}
	return members
}

// Exists is false for an absent value, and true for null.
func (j JSON) Exists() bool { return j.Raw != "" }

// Bool is false for anything but true.
func (j JSON) Bool() bool { return j.Raw == "true" }

// Int is the whole part of a number.
func (j JSON) Int() int64 { return int64(j.Num) }

// String is a string's text, or any other value as it is written.
func (j JSON) String() string { return cmp.Or(j.Str, strings.Trim(j.Raw, `"`)) }

var timedText = regexp.MustCompile(`"decision_seconds": ?[^,]+,|(?m)^\|.*(decision time|\d [nµm]s ).*$`)

// WithoutTimes takes the figures that differ from run to run out of a result's JSON or Markdown.
func WithoutTimes[Text string | []byte](result Text) string {
	return timedText.ReplaceAllString(string(result), "")
}
