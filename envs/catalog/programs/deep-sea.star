description = """Only deep exploration finds the treasure. A diver sinks one row with each step, and drifts left
for free or swims right at a small cost. The treasure pays 1, and only swimming right on every step reaches it. Which
action leads right differs from cell to cell (Osband and others, 2019)."""

params = {
    "size": param(10, "rows and columns", min = 1, max = 200),
    "cost": param(0.01, "what swimming right all the way costs", min = 0, max = 1000),
    "seed": param(0, "decides which action leads right in each cell", min = 0, max = 1000000000),
}
actions = [0, 1]
discount = 1

def horizon(p):
    return p.size

def instructions(p):
    return """You dive from row 0 and column 0, and sink one row with each step. In each cell one action moves you a column right,
which costs %s, and the other a column left, for free. Which is which differs from cell to cell, but not between episodes, and you
are not told. Moving right from the last column, which is %d, pays 1.""" % (p.cost / p.size, p.size - 1)

def start(p):
    return {"row": 0, "column": 0}

def rightward(p, s):
    """The action that leads right: one bit of a hash of the seed and the cell."""
    x = p.seed
    for part in [s["row"], s["column"], 0]:
        x = (x + part + 1) * 2654435761 % 4294967296
        x ^= x >> 15
    return x % 2

def step(p, s, action):
    right = action == rightward(p, s)
    column = s["column"] + 1 if right else max(s["column"] - 1, 0)
    treasure = 1 if column == p.size else 0
    return outcome(
        {"row": s["row"] + 1, "column": min(column, p.size - 1)},
        reward = treasure - (p.cost / p.size if right else 0),
        terminated = s["row"] + 1 == p.size,
    )

legend = {"$": ("where swimming right finds the treasure", "goal")}

def render(p, s):
    if p.size > 30:  # a picture of the whole sea for each state would take too much memory
        return "depth %d of %d\n" % (s["row"], p.size) + "~" * s["column"] + "@" + "~" * (p.size - 1 - s["column"])
    rows = ["." * row for row in range(1, p.size)] + ["." * (p.size - 1) + "$", "." * p.size]
    row = rows[s["row"]]
    rows[s["row"]] = row[:s["column"]] + "@" + row[s["column"] + 1:]
    return "\n".join([row + " " * (p.size - len(row)) for row in rows])
