description = """A robot must tag an opponent (o) that runs away, and that it sees only on its own cell. A move costs 1.
Tagging pays 10 on the opponent's cell, and costs 10 elsewhere. After that nothing changes, and tagging again is free
(Pineau, Gordon and Thrun, 2003)."""

params = {"as_published": param(True, "keep the four places where the opponent in the classic file departs from its rule")}
discount = 0.95

# A cell is (x, y), from the bottom left.
CELLS = set([(x, y) for y in range(5) for x in range(10) if y < 2 or x in [5, 6, 7]])
MOVES = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}

actions = MOVES.keys() + ["tag"]

# The opponent's next cell, by the cells of the robot and the opponent.
PUBLISHED = {
    ((9, 1), (9, 1)): chance({(9, 1): 1 / 2, (8, 1): 1 / 4, (9, 0): 1 / 4}),
    ((6, 4), (6, 4)): chance({(6, 4): 1 / 2, (5, 4): 1 / 6, (7, 4): 1 / 6, (6, 3): 1 / 6}),
    ((6, 4), (6, 3)): chance({(6, 3): 0.4, (5, 3): 0.2, (7, 3): 0.2, (6, 2): 0.2}),
    ((7, 3), (5, 3)): chance({(5, 3): 0.6, (5, 2): 0.2, (7, 3): 0.2}),
}

def moved(cell, right, up):
    beyond = (cell[0] + right, cell[1] + up)
    return beyond if beyond in CELLS else cell

def away(mine, theirs):
    return [-1, 1] if mine == theirs else [1 if mine > theirs else -1]

def flee(robot, opponent):
    """The opponent rests with chance 0.2. Otherwise it picks an axis, and steps away along it."""
    sideways = [moved(opponent, right, 0) for right in away(opponent[0], robot[0])]
    upright = [moved(opponent, 0, up) for up in away(opponent[1], robot[1])]
    return chance([(opponent, 0.2), (uniform(sideways), 0.4), (uniform(upright), 0.4)])

FLIGHTS = {(robot, opponent): flee(robot, opponent) for robot in CELLS for opponent in CELLS}

def instructions(p):
    return """You chase an opponent on the cells (x, y) with x from 0 to 9 and y 0 or 1, and those with x from 5 to 7 and y from 2 to 4.
North raises y, and east raises x. Both of you start on random cells. A move costs 1, and the edge stops it. As you move, the opponent
rests with probability 0.2, and otherwise tries a step away from you along a random axis. You observe your own cell, or together if
you share it. Tagging pays 10 on the opponent's cell, and -10 elsewhere. Once the opponent is tagged nothing changes: tagging is
free, and a move still costs 1."""

def start(p):
    return {"robot": uniform(CELLS), "opponent": uniform(CELLS)}

def step(p, s, action):
    robot, opponent = s["robot"], s["opponent"]
    if opponent == "tagged":
        return outcome(s, reward = 0 if action == "tag" else -1)
    if action == "tag":
        return outcome(dict(s, opponent = "tagged"), reward = 10) if robot == opponent else outcome(s, reward = -10)
    flights = PUBLISHED if p.as_published and (robot, opponent) in PUBLISHED else FLIGHTS
    return outcome({"robot": moved(robot, *MOVES[action]), "opponent": flights[robot, opponent]}, reward = -1)

def observe(p, action, s):
    return "together" if s["robot"] == s["opponent"] else {"robot": s["robot"]}

legend = {"o": "the opponent"}
EMPTY = ["".join(["." if (x, y) in CELLS else " " for x in range(10)]) for y in range(5)]

def render(p, s):
    rows = list(EMPTY)
    for cell, mark in [(s["opponent"], "o"), (s["robot"], "@")]:
        if cell != "tagged":
            x, y = cell
            rows[y] = rows[y][:x] + mark + rows[y][x + 1:]
    return "\n".join(reversed(rows))
