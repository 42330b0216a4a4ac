description = """A mouse sees only which ways are open, and many cells look alike. Reaching the cheese (C) pays 1,
and the next step puts the mouse on a random cell (McCallum, 1993)."""

params = {"restart": param(True, "whether play goes on after the cheese; if not, the episode ends there")}
discount = 0.95

MAP = [
    ".....",
    ".#.#.",
    ".#C#.",
]
MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
CELLS = [{"row": r, "column": c} for r, row in enumerate(MAP) for c, tile in enumerate(row.elems()) if tile != "#"]

actions = MOVES.keys()

def has_cheese(cell):
    return MAP[cell["row"]][cell["column"]] == "C"

def moved(cell, way):
    down, right = MOVES[way]
    beyond = {"row": cell["row"] + down, "column": cell["column"] + right}
    return beyond if beyond in CELLS else cell

def instructions(p):
    return """You are a mouse on a random free cell (.) of the maze below, with north up. A move goes one cell, unless a wall (#) or
the edge stops it. You then observe only the ways that are open, as in south+east, or cheese. Entering the cheese (C) pays 1, and
%s.\n%s""" % ("the next step puts you on a random free cell" if p.restart else "ends the episode", "\n".join(MAP))

def start(p):
    return uniform([cell for cell in CELLS if not has_cheese(cell)])

def step(p, s, action):
    if has_cheese(s):
        return outcome(start(p))
    cell = moved(s, action)
    return outcome(cell, reward = 1 if has_cheese(cell) else 0, terminated = has_cheese(cell) and not p.restart)

def observe(p, action, s):
    return "cheese" if has_cheese(s) else "+".join([way for way in MOVES if moved(s, way) != s])

def legend(p):
    return {"C": ("the cheese" + (", after which the mouse starts afresh" if p.restart else ""), "goal")}

def render(p, s):
    return "\n".join([row[:s["column"]] + "@" + row[s["column"] + 1:] if r == s["row"] else row for r, row in enumerate(MAP)])
