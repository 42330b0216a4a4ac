"""The scripted generator gives the distributions and the types that NumPy's does."""

import bisect
import math
from collections import Counter

import numpy as np
import pytest
from gymnasium import spaces
from scipy import stats

from beliefgym import NotEnumerable
from beliefgym.enumeration.generator import ScriptedGenerator
from beliefgym.enumeration.paths import Paths


def shuffled(rng, items):
    rng.shuffle(items)
    return items


def chain(rng):
    u = rng.random()
    return "low" if u < 0.2 else "high" if 2 * u - 1 >= 0.4 else "middle"


def running_total(rng):
    u = rng.random()
    for index, p in enumerate([0.1] * 10):
        u -= p
        if u <= 0:
            return index


def until_different(rng):
    first = second = rng.integers(3)
    while first == second:
        second = rng.integers(3)
    return first, second


DRAWS = [
    lambda rng: rng.integers(3),
    lambda rng: rng.integers(-1, 1, endpoint=True, dtype=np.int8),
    lambda rng: rng.integers(0, 3, size=2, dtype=int),
    lambda rng: rng.integers([0, 5], [2, 8]),
    lambda rng: rng.integers(2, size=(2, 1)),
    lambda rng: rng.choice(3),
    lambda rng: rng.choice(3, p=[0.2, 0, 0.8]),
    lambda rng: rng.choice([1, 10, 10, 10]),
    lambda rng: rng.choice(["a", "bc"], p=np.float32([0.3, 0.7])),
    lambda rng: rng.choice([True, False], size=2),
    lambda rng: rng.choice([(0, 1), (1, 0)]),
    lambda rng: rng.choice([None, "a"]),
    lambda rng: rng.choice(np.arange(6).reshape(2, 3), axis=1),
    lambda rng: rng.choice(4, 2, replace=False),
    lambda rng: rng.choice([5, 5, 6, 7], 2, replace=False, p=[0.5, 0.1, 0.3, 0.1]),
    lambda rng: rng.permutation(3),
    lambda rng: rng.permutation([1, 1, 2]),
    lambda rng: shuffled(rng, [(0, 1), "a", "a"]),
    lambda rng: shuffled(rng, np.eye(3)),
    lambda rng: rng.binomial(4, 0.3),
    lambda rng: rng.binomial([1, 2], [1, 0.5]),
    lambda rng: rng.multinomial(3, [0.2, 0.5, 0.3]),
    lambda rng: rng.multinomial(1, [0.5, 0.5, 0], size=2),
    lambda rng: min(rng.poisson(1.5), 4),
    lambda rng: min(rng.geometric(0.4), 4),
    lambda rng: rng.random() < 0.3,
    lambda rng: bool(np.float64(0.3) > rng.random()),
    lambda rng: 1 - rng.random() / 2 > 0.6,
    lambda rng: rng.random(3) < [0.1, 0.5, 1],
    lambda rng: rng.uniform(-1, 3, size=2) > 0,
    lambda rng: abs(rng.uniform(-1, 3)) < 0.5,
    lambda rng: int(rng.uniform(-2, 3)),
    lambda rng: round(rng.random() * 2),
    lambda rng: rng.uniform(-3, 7) // 4,
    lambda rng: (rng.uniform(0, 3, size=2) // 2).astype(int),
    lambda rng: math.ceil(rng.random() * 3),
    lambda rng: np.round(rng.uniform(0, 2)),
    lambda rng: np.floor(rng.uniform(0, 2)),
    lambda rng: ~(rng.random() < np.float64(0.3)),
    lambda rng: ~(rng.random(1)[0] < 0.3),
    lambda rng: (rng.random() * np.int64(2) < 1) + (rng.random() - np.float32(1) < -0.5),
    lambda rng: rng.normal(1, 2) > 0,
    lambda rng: rng.exponential(2) < 1,
    lambda rng: np.argmax(np.cumsum([0.1] * 10) > rng.random()),
    lambda rng: np.searchsorted([0.2, 0.7], rng.random()),
    lambda rng: bisect.bisect([0.2, 0.7], rng.random()),
    lambda rng: sample(spaces.MultiDiscrete([2, 3]), rng),
    lambda rng: sample(spaces.Discrete(3, start=1), rng),
    chain,
    running_total,
    until_different,
]


def sample(space, rng):
    space._np_random = rng
    return space.sample()


def distribution(draw):
    paths, found = Paths(), Counter()
    rng = ScriptedGenerator(paths)
    for probability, result in paths.of(lambda: repr(draw(rng)), "Remedy."):
        found[result] += probability
    return found


@pytest.mark.parametrize("draw", DRAWS)
def test_draws_are_numpys(draw):
    rng, found = np.random.default_rng(0), distribution(draw)
    counts = Counter(repr(draw(rng)) for _ in range(1000))
    assert math.fsum(found.values()) == pytest.approx(1, abs=1e-14)
    assert counts.keys() == found.keys()
    assert (
        stats.chisquare([counts[value] for value in found], [1000 * p for p in found.values()]).pvalue > 1e-4
    )


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: rng.binomial(30, 0.4), stats.binom(30, 0.4).pmf),
        (lambda rng: rng.poisson(3), stats.poisson(3).pmf),
        (lambda rng: rng.geometric(0.2), stats.geom(0.2).pmf),
        (
            lambda rng: int(rng.choice([1, 1, 0], 2, replace=False, p=[0.7, 0.1, 0.2]).min()),
            stats.bernoulli(0.7 * 0.1 / 0.3 + 0.1 * 0.7 / 0.9).pmf,
        ),
        (lambda rng: int(rng.normal(1, 2) < 0), stats.bernoulli(stats.norm(1, 2).cdf(0)).pmf),
    ],
)
def test_probabilities_are_exact(draw, expected):
    for value, probability in distribution(draw).items():
        assert probability == pytest.approx(expected(int(value)), rel=1e-12)


def test_an_unbounded_draw_can_be_rounded():
    found, cdf = distribution(lambda rng: round(rng.normal(2, 1.5))), stats.norm(2, 1.5).cdf
    expected = {str(value): cdf(value + 0.5) - cdf(value - 0.5) for value in range(-20, 20)}
    assert {value: found[value] for value in expected} == pytest.approx(expected, abs=1e-12)
    assert math.fsum(found.values()) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda rng: float(rng.random()), "continuous"),
        (lambda rng: np.exp(rng.normal()) > 1, "continuous"),
        (lambda rng: rng.random() < rng.random(), "continuous"),
        (lambda rng: np.ones(2) + rng.random(), "continuous"),
        (lambda rng: rng.random(2).astype(np.float32), "continuous"),
        (lambda rng: rng.beta(1, 2), "beta"),
        (lambda rng: rng.bit_generator.random_raw(), "bit_generator"),
        (lambda rng: rng.integers(2**32), "over 200,000 values"),
        (lambda rng: rng.permutation(52), "over 200,000 paths"),
        (lambda rng: rng.random(40) < 0.5, "over 200,000 paths"),
    ],
)
def test_what_cannot_be_enumerated_is_refused_with_its_line(draw, words):
    with pytest.raises(NotEnumerable, match=f"{words}.* at {__file__}:{draw.__code__.co_firstlineno} "):
        distribution(draw)


def test_a_refusal_cannot_be_caught():
    def careless(rng):
        try:
            return float(rng.random())
        except BaseException:
            return 0

    with pytest.raises(NotEnumerable, match="continuous"):
        distribution(careless)
