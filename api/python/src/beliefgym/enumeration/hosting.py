"""Chooses between an environment's own table and enumerating it, and checks what comes out."""

import operator
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from beliefgym.describing import describe_spaces, list_actions
from beliefgym.encoding import Json
from beliefgym.enumeration import document, own_table, reduction, wrappers
from beliefgym.enumeration.checking import check
from beliefgym.enumeration.episodes import Step, play
from beliefgym.enumeration.guided import check_best_play
from beliefgym.enumeration.keys import KeyTest
from beliefgym.enumeration.limits import Limits
from beliefgym.enumeration.masks import check_masked
from beliefgym.enumeration.observations import unpack
from beliefgym.enumeration.outcomes import Tables
from beliefgym.enumeration.refusals import CallFailed
from beliefgym.enumeration.search import Search
from beliefgym.enumeration.simulator import Simulator, Source
from beliefgym.enumeration.workers import Workers, cores
from beliefgym.errors import NotEnumerable


def model_of(
    env: wrappers.Env,
    seeds: Iterable[int] | None = None,
    state: Callable[[Any], Any] | None = None,
    max_states: int | None = None,
    own_start: bool = False,
) -> Json:
    """The JSON model of an environment. `own_start` says that the caller will replace its start."""
    source = Source(env, None if seeds is None else _seeds(seeds), state)
    try:
        describe_spaces(env.observation_space, env.action_space, [])
    except TypeError as error:
        raise NotEnumerable(str(error)) from None
    table = own_table.read(env) if seeds is None and state is None else None
    if own_start and table is None:
        raise TypeError("start= needs a table P. The start is what reset gives: choose it with seeds=")
    with Workers(lambda: source, 1) as player:
        episodes = player.submit(play, table is None)
        if table is not None and (own_start or not own_table.needs_enumerating(table, env)):
            if _agrees_with_episodes(table, episodes):
                return table
            if own_start:
                raise NotEnumerable("real episodes differ from the table P, so start= cannot be used")
        try:
            tables, model = _enumerate(source, max_states)
            check(tables, episodes.result(), partial(unpack, env.observation_space))
            with Workers(lambda: (source, tables), 1) as best_player:
                best_player.submit(check_best_play).result()
        except NotEnumerable as refusal:
            if table is None or not _agrees_with_episodes(table, episodes):
                raise
            if table["start"] is None:
                raise ValueError(
                    "the environment has no initial_state_distrib: give start=, a state or probabilities"
                ) from refusal
            return table
    if table is not None and "observations" not in model and own_table.equals(table, tables):
        return table
    return model


def _seeds(seeds: Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds must list the seeds, as in range(100), found {seeds!r}")
    if not (listed := list(map(operator.index, seeds))):
        raise ValueError("seeds is empty")
    return listed


def _agrees_with_episodes(table: Json, episodes: Future[list[Step]]) -> bool:
    try:
        steps = episodes.result()
        check(own_table.as_tables(table, steps), steps, repr)
    except CallFailed:
        return True  # it cannot be played, so the table is all that there is
    except NotEnumerable:
        return False
    return True


def _enumerate(source: Source, max_states: int | None) -> tuple[Tables, Json]:
    try:
        search, tables = _search(source, max_states)
    except CallFailed:
        if not wrappers.inner_time_limits(source.env):
            raise
        search, tables = _search(replace(source, counts_steps=True), max_states)
    depths = np.array(search.depths)
    tables = reduction.merge_equal_states(reduction.with_horizon(tables, depths), depths)
    mdp = reduction.as_mdp(tables)
    if mdp is not None:
        return mdp, document.mdp_document(mdp, source.env, search.masks)
    if search.failures:
        error = next(iter(search.failures.values()))
        raise CallFailed(f"{error}. The observation hides part of the state, so no action can be withheld")
    return tables, document.pomdp_document(tables, source.env)


def _search(source: Source, max_states: int | None) -> tuple[Search, Tables]:
    limits = wrappers.time_limits(source.env)
    counted = len(wrappers.inner_time_limits(source.env)) if source.counts_steps else 0
    horizon = wrappers.horizon(limits[counted:])
    with Workers(partial(Simulator, source), cores()) as workers:
        search = Search(workers, len(list_actions(source.env.action_space)), horizon)
        start = search.start(source.seeds or [None])
        with _progress("enumerating", " states") as progress:
            search.expand_all(progress, Limits(search, max_states, source.key is not None).check)
            tables = search.tables(start, horizon)
            if search.expand_past_horizon(progress):
                tables = search.tables(start, horizon)
        check_masked(search.failures, tables, search.masks)
        if search.merged:
            with _progress("testing the key", " steps") as progress:
                KeyTest(search, tables).run(progress)
    return search, tables


def _progress(title: str, unit: str) -> "tqdm[Any]":
    """It shows only on a terminal, and only for work that takes a while."""
    return tqdm(desc=title, unit=unit, disable=None, delay=0.5, leave=False)
