package agents_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/beliefgym/beliefgym/agents"
	"github.com/beliefgym/beliefgym/envs"
	"github.com/beliefgym/beliefgym/envs/envtest"
	"github.com/beliefgym/beliefgym/envs/strictjson"
)

func TestSpecsSurviveJSON(t *testing.T) {
	for text, label := range map[string]string{
		`"qmdp"`:                             "qmdp",
		`"policy:C:\\plans\\a.json"`:         `policy:C:\plans\a.json`,
		`"run:ppo:7"`:                        "run:ppo:7",
		`"pomcp:depth=20:simulations=500"`:   "pomcp:simulations=500:depth=20",
		`{"name":"pomcp","exploration":2.5}`: "pomcp:exploration=2.5",
		`"lookahead:depth=0"`:                "lookahead:depth=0",
		`"best:timeout=0.5:window=2"`:        "best:window=2:timeout=500ms",
		`"mls:assume.horizon=none:assume=a.star:assume.b=0.5:assume.observe_reward=false"`: "mls:assume=a.star:assume.b=0.5:assume.horizon=none:assume.observe_reward=false",
		`{"name":"qmdp","assume":{"params":{"accuracy":0.95}}}`:                            "qmdp:assume.accuracy=0.95",
		`{"name":"qmdp","assume":"mine"}`:                                                  "qmdp:assume=mine",
		`{"name":"mls","label":"greedy"}`:                                                  "greedy",
		`{"name":"policy","policy":[0,1]}`:                                                 "policy",
		`{"name":"policy","policy":"0\n1 2\n"}`:                                            "policy",
	} {
		var spec, again agents.Spec
		if err := strictjson.Decode([]byte(text), &spec); err != nil || spec.String() != label {
			t.Errorf("%s gave %q, %v", text, spec, err)
		}
		if err := strictjson.Decode(envtest.Must(json.Marshal(spec)), &again); err != nil || !reflect.DeepEqual(again, spec) {
			t.Errorf("%s came back as %#v, %v", text, again, err)
		}
		if err := strictjson.Decode(envtest.Must(json.Marshal(agents.WithoutFiles([]agents.Spec{spec})[0])), &again); err != nil || again.String() != label {
			t.Errorf("%s came back without its file as %#v, %v", text, again, err)
		}
	}
}

func TestBadSpecsNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		`"qmpd"`:                        `did you mean "qmdp"`,
		`""`:                            "needs a name",
		`7`:                             "a name or an object",
		`{"namee":"mls"}`:               `did you mean "name"`,
		`{"name":"policy","polcy":[1]}`: `did you mean "policy"`,
		`{"name":"pmcp","depth":1}`:     `did you mean "pomcp"`,
		`"run"`:                         "run:NAME",
		`"policy"`:                      "policy:FILE",
		`"pomcp:simulation=5"`:          `did you mean "simulations"`,
		`"pomcp:depth=deep"`:            "needs a number",
		`"pomcp:exploration=NaN"`:       "must lie between",
		`"random:assume.a=1"`:           "does not plan",
		`"qmdp:assume"`:                 "assume=FILE",
		`"qmdp:assume.discount=2"`:      "from 0 to 1",
		`"qmdp:timeout=1s"`:             "only belief or best",
		`{"name":"qmdp","assume":{"accuracy":1}}`: `unknown field "accuracy"`,
		`"mls:simulations=3"`:                     "only pomcp",
		`{"name":"pomcp","dept":3}`:               `did you mean "depth"`,
		`{"name":"pomcp","depth":"3"}`:            "depth: expected a whole number",
		`{"name":"pomcp","simulations":-1}`:       "must lie between",
		`{"name":"qmdp","policy":{"a":"b"}}`:      "only the agent policy",
	} {
		err := strictjson.Decode([]byte(text), new(agents.Spec))
		if envs.CodeOf(err) != envs.InvalidRequest || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	if err := agents.CheckAll([]agents.Spec{{Name: "mls"}, {Name: "qmdp", Label: "mls"}}); err == nil {
		t.Error("two agents may share a label")
	}
}

func TestAPolicyAgentOpensNoPath(t *testing.T) {
	_, err := agents.New(t.Context(), agents.Spec{Name: "policy:spec.go"}, &agents.Solutions{Model: envtest.BuiltIn(t, "tiger", nil)})
	if err == nil || !strings.Contains(err.Error(), "opens no files") {
		t.Errorf("got %v", err)
	}
}
