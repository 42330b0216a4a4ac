package experiment

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/beliefgym/beliefgym/envs"
)

// Sample is what is kept of any number of observations of one quantity. Its sums
// are exact, so samples merge to the same bits in any order. The zero value is empty.
type Sample struct {
	Count   int      `json:"count"`
	Least   float64  `json:"least"`
	Most    float64  `json:"most"`
	Sum     exactSum `json:"sum"`
	Squares exactSum `json:"squares"`
}

// Add takes one more observation.
func (s *Sample) Add(x float64) {
	s.widen(x, x)
	s.Count++
	square := float64(x * x)
	s.Sum.add(x)
	s.Squares.add(square)
	s.Squares.add(math.FMA(x, x, -square))
}

func (s *Sample) widen(least, most float64) {
	if s.Count == 0 {
		s.Least, s.Most = least, most
	}
	s.Least, s.Most = min(s.Least, least), max(s.Most, most)
}

// Merge takes all the observations of another sample.
func (s *Sample) Merge(other *Sample) {
	if other.Count > 0 {
		s.widen(other.Least, other.Most)
		s.Count += other.Count
		s.Sum.merge(&other.Sum)
		s.Squares.merge(&other.Squares)
	}
}

// moments describes a sample that is not empty.
type moments struct {
	count, mean float64
	scatter     float64 // the sum of the squared distances from the mean
	least, most float64
}

func (s *Sample) moments() moments {
	sum := s.Sum.value()
	exactMean := new(big.Float).Quo(sum, big.NewFloat(float64(s.Count)))
	mean, _ := exactMean.Float64()
	scatter, _ := sum.Sub(s.Squares.value(), sum.Mul(sum, exactMean)).Float64()
	return moments{count: float64(s.Count), mean: mean, scatter: max(scatter, 0), least: s.Least, most: s.Most}
}

// unseen is what a sample cannot tell about the quantity that it measures.
type unseen struct {
	surprise float64  // how far from the mean one rare event could put an observation
	possible Interval // holds the true mean
	tail     Interval // holds what the steps after a cut could add
}

// An event that is expected this many times goes unseen in 2.5% of samples: it is ln 40.
const missableEvents = 3.69

// interval is a 95% interval for the mean. Student's interval is too short on the
// side of a rare event, and has no width if none was seen. So each side also
// allows, in quadrature, for the extreme observations that the sample may have
// missed. That is exact for a count of zero, and fades as the sample grows.
func (m moments) interval(u unseen) Interval {
	student := math.Inf(1)
	if m.count > 1 {
		student = distuv.StudentsT{Sigma: 1, Nu: m.count - 1}.Quantile(0.975) * math.Sqrt(m.variance()/m.count)
	}
	margin := func(farthestSeen, room float64) float64 {
		missed := missableEvents / m.count * max(farthestSeen, min(u.surprise, room))
		return min(math.Hypot(student, missed), max(room, 0))
	}
	return Interval{
		m.mean - margin(m.mean-m.least, m.mean-u.possible[0]) + u.tail[0],
		m.mean + margin(m.most-m.mean, u.possible[1]-m.mean) + u.tail[1],
	}
}

func (m moments) variance() float64 { return m.scatter / max(m.count-1, 1) }

// unseenIn is what no sample can tell about the returns of a model. A rare event is
// one step that pays an extreme reward, or that moves between two states whose
// values lie valueSpread apart.
func unseenIn(m *envs.Model, valueSpread float64) unseen {
	least, most := m.RewardRange()
	weight := m.Weight(m.MaxSteps())
	u := unseen{possible: Interval{least * weight, most * weight}}
	if m.CanTerminate() {
		u.possible = Interval{min(least, least*weight), max(most, most*weight)}
		least, most = min(least, 0), max(most, 0)
	}
	u.surprise = max(most-least, valueSpread)
	if m.Horizon == 0 && m.Discount < 1 {
		after := math.Pow(m.Discount, float64(m.MaxSteps())) * m.Weight(0)
		u.tail = Interval{min(least, 0) * after, max(most, 0) * after}
	}
	return u
}

// ofDifference is what no sample can tell about the difference of two returns.
func (u unseen) ofDifference() unseen {
	return unseen{surprise: u.surprise, possible: u.possible.minus(u.possible), tail: u.tail.minus(u.tail)}
}
