"""Gymnasium's specs, which get printed, logged and written into data sets.

A spec says what is played. It holds no token and no run, and its time limit is the horizon.

Gymnasium keeps `max_episode_steps` from an environment's constructor, and copies all other
arguments into errors and into the specs of its own vectors. No hook reaches these, so
`settle_call` finds the call on the stack. The tests run on the oldest and newest Gymnasium.
"""

import inspect
from dataclasses import replace
from types import FrameType

from gymnasium.envs.registration import EnvSpec

from beliefgym.address import Address, split_password
from beliefgym.encoding import Json
from beliefgym.options import with_horizon

ENTRY_POINT, VECTOR_ENTRY_POINT = "beliefgym:RemoteEnv", "beliefgym:RemoteVectorEnv"

_PRIVATE = ("token", "run", "group", "run_per_env")

# The tokens that specs leave out, so that this process can still make environments from them.
_accepted: dict[str, str] = {}  # by URL
_registered: dict[tuple[str, str | None], str] = {}  # by id, and by URL if it was registered with one


def _split(options: Json) -> tuple[Json, Json]:
    """The options that a spec may hold, and the others."""
    public = {name: value for name, value in options.items() if name not in _PRIVATE}
    private = {name: options[name] for name in _PRIVATE if options.get(name)}
    if options.get("url"):
        public["url"], password = split_password(options["url"])
        if password:
            private.setdefault("token", password)
    return public, private


def describe(env: str, options: Json) -> EnvSpec:
    """The spec of an environment that Gymnasium did not make."""
    return EnvSpec(
        "beliefgym/remote-v0",  # an uploaded name need not be a valid id
        ENTRY_POINT,
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"env": env, **with_horizon(options)},
        vector_entry_point=VECTOR_ENTRY_POINT,
    )


def published(spec: EnvSpec, horizon: int | None) -> EnvSpec:
    return replace(spec, kwargs=_split(spec.kwargs)[0], max_episode_steps=horizon)


def remember_token(address: Address) -> None:
    _accepted[address.url] = address.given_token


def register_token(env_id: str, options: Json) -> Json:
    """Keeps the token of a registration, and returns its other options."""
    public, private = _split(options)
    url = Address(public["url"]).url if public.get("url") else None
    _registered.pop((env_id, None), None)
    _registered[env_id, url] = private.pop("token", "")
    return {**public, **private}


def settle_call(env: object, options: Json) -> tuple[Json, EnvSpec | None]:
    """Completes the options of an environment that `gymnasium.make` or `make_vec` is constructing.

    It also returns the spec that `make_vec` will give its vector, which has yet to learn the horizon.
    """
    frame = _calling_frame(env)
    if frame is None:
        return options, None
    vector_frame = _make_vec_frame(frame)
    call = (vector_frame or frame).f_locals

    public, private = _split(frame.f_locals["env_spec_kwargs"])
    changes = _limit_as_horizon(call, options)
    if "horizon" in changes and ("horizon" in public or changes["horizon"] == "none"):
        public["horizon"] = changes["horizon"]  # a spec's time limit cannot say "none"
    if "token" not in _split(options)[1] and (token := _token_left_out(call, options.get("url"))):
        changes["token"] = private["token"] = token

    # Gymnasium shows these in errors and specs. Each further environment of a vector is made from
    # them and from the arguments of make_vec's own copy of the spec, which it never shows.
    for shown in (frame.f_locals["env_spec_kwargs"], call["env_spec_kwargs"]):
        for name in _PRIVATE:
            shown.pop(name, None)
        shown.update({name: public[name] for name in ("url", "horizon") if name in public})
    if vector_frame:
        call["env_spec"].kwargs.update(private)
    return {**options, **changes}, call["env_spec"] if vector_frame else None


def _limit_as_horizon(call: Json, options: Json) -> Json:
    """The call's time limit comes first, then its spec's. Gymnasium wraps the environment in either."""
    limits = (
        call.get("max_episode_steps"),
        call["kwargs"].get("max_episode_steps"),
        call["env_spec"].max_episode_steps,
        options.get("max_episode_steps"),
    )
    limit = next((limit for limit in limits if limit is not None), None)
    if limit is None:
        return {}
    horizon = with_horizon({"horizon": call["kwargs"].get("horizon"), "max_episode_steps": limit})
    return {**horizon, "max_episode_steps": None}


def _token_left_out(call: Json, url: str | None) -> str | None:
    env_id, url = call["env_spec"].id, Address(url).url
    registered = _registered.get((env_id, url)) or _registered.get((env_id, None))
    return registered or (_accepted.get(url) if isinstance(call["id"], EnvSpec) else None)


def _calling_frame(env: object) -> FrameType | None:
    """The frame of Gymnasium's function, if that is what called the constructor."""
    frame = inspect.currentframe()
    while frame and _is_constructing(frame, env):
        frame = frame.f_back
    return frame if frame and _is_gymnasium(frame, "make", "make_vec") else None


def _is_constructing(frame: FrameType, env: object) -> bool:
    """Whether it is a function of this package, or the constructor of a user's subclass."""
    if frame.f_globals.get("__package__") == __package__:
        return True
    return frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is env


def _make_vec_frame(frame: FrameType) -> FrameType | None:
    """The frame of `make_vec`, which may have gone through a vector's constructor and `make`."""
    spec = frame.f_locals["env_spec"]
    outer: FrameType | None = frame
    while outer and not (_is_gymnasium(outer, "make_vec") and outer.f_locals.get("env_spec") is spec):
        outer = outer.f_back
    return outer


def _is_gymnasium(frame: FrameType, *functions: str) -> bool:
    return frame.f_globals.get("__name__") == EnvSpec.__module__ and frame.f_code.co_name in functions
