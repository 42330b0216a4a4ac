"""Turns an unmodified Gymnasium environment into an exact model.

Start at `hosting.model_of`. It uses an environment's `own_table` if that is right, and otherwise:

1. A scripted `generator` takes the place of the real one, so that each draw, even a `continuous` one, is
   a branch of known probability. `paths` makes a call once for each path through those branches.
2. A `simulator` finds the `outcomes` of a step in this way, with their `observations` and `masks`. It goes
   from state to state by `snapshots`, which are made by `freezing` the objects that a `watch` finds changed.
3. The breadth-first `search` numbers the states, within `limits`, with a simulator in each of the `workers`.
4. `reduction` shrinks the tables, and `document` writes them as a JSON model.

Four checks guard against a wrong model, and raise `refusals`:

- `traps` catch the sources of chance that are not scripted.
- `outside` finds state that no snapshot holds.
- `keys` tests the function that the user gave as `state`.
- `checking` compares the model with real `episodes`, both random ones and ones `guided` by the model.
"""

from beliefgym.enumeration.hosting import model_of
from beliefgym.enumeration.instructions import instructions_of

__all__ = ["instructions_of", "model_of"]
