description = """A robot with noisy moves and sensors looks for the fourth room off a corridor. It senses the walls
around it, and a landmark when it faces a room from the corridor. Reaching the goal (G) pays 1, and the next step puts the robot
in a random place (Littman, Cassandra and Kaelbling, 1995). A heading counts quarter turns clockwise from north."""

params = {"restart": param(True, "whether play goes on after the goal; if not, the episode ends there")}
actions = ["stay", "forward", "turn-right", "turn-around", "turn-left"]
discount = 0.95

MAP = [
    "...........",
    "##.#.#.#G##",
]
CELLS = set([(r, c) for r, row in enumerate(MAP) for c, tile in enumerate(row.elems()) if tile != "#"])
GOAL = (1, 8)
ROOMS = [cell for cell in CELLS if cell[0] == 1]

# Headings are quarter turns clockwise from north, and sides are quarter turns from the heading.
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
SOUTH = 2
AHEAD, RIGHT, BEHIND, LEFT = range(4)
SIDES = {"ahead": AHEAD, "right": RIGHT, "behind": BEHIND, "left": LEFT}

# The chances that a turn ends facing each side.
TURNS = {
    "stay": [1, 0, 0, 0],
    "turn-right": [0.1, 0.7, 0.1, 0.1],
    "turn-around": [0.1, 0.15, 0.6, 0.15],
    "turn-left": [0.1, 0.1, 0.1, 0.7],
}

# Where going forward may lead, and facing which side. If a wall is in the way, nothing changes.
SLIPS = [(AHEAD, AHEAD, 0.8), (RIGHT, RIGHT, 0.05), (LEFT, LEFT, 0.05), (BEHIND, AHEAD, 0.025), (BEHIND, BEHIND, 0.025)]

def cell_of(s):
    return (s["row"], s["column"])

def beside(s, side):
    down, right = STEPS[(s["heading"] + side) % 4]
    return (s["row"] + down, s["column"] + right)

def pose(cell, heading):
    return {"row": cell[0], "column": cell[1], "heading": heading}

def instructions(p):
    return """You are a robot on a random free cell (.) of the map below, facing a random way. North is up, and # is a wall.
Going forward moves you one cell ahead with probability 0.8. With 0.05 each it moves you a cell to the right or the left, facing that way,
and with 0.05 a cell back, facing either way. If a wall is in the way, nothing changes. A turn works with probability 0.7, or 0.6 for
turning around, and otherwise leaves you facing any other way. You observe each of your four sides: a wall is read rightly with
probability 0.9, and an open side with 0.95. Facing south at one of the four rooms, you observe instead its landmark, numbered from 1
in the west. Entering the goal (G) pays 1, and %s.\n%s""" % (
        "the next step puts you in a random place" if p.restart else "ends the episode",
        "\n".join(MAP),
    )

def start(p):
    return uniform([pose(cell, uniform(range(4))) for cell in CELLS if cell != GOAL])

def step(p, s, action):
    if cell_of(s) == GOAL:
        return outcome(start(p))
    if action in TURNS:
        return [outcome(pose(cell_of(s), (s["heading"] + side) % 4), prob = prob) for side, prob in enumerate(TURNS[action])]
    outcomes, stuck = [], 1
    for side, facing, prob in SLIPS:
        cell = beside(s, side)
        if cell in CELLS:
            stuck -= prob
            outcomes.append(outcome(
                pose(cell, (s["heading"] + facing) % 4),
                prob = prob,
                reward = 1 if cell == GOAL else 0,
                terminated = cell == GOAL and not p.restart,
            ))
    return outcomes + [outcome(s, prob = stuck)]

def observe(p, action, s):
    if cell_of(s) == GOAL:
        return "goal"
    if s["heading"] == SOUTH and beside(s, AHEAD) in ROOMS:
        return "landmark-%d" % (ROOMS.index(beside(s, AHEAD)) + 1)
    return {
        name: chance({"open": 0.95, "wall": 0.05} if beside(s, side) in CELLS else {"open": 0.1, "wall": 0.9})
        for name, side in SIDES.items()
    }

def legend(p):
    return {"G": ("the goal" + (", after which the robot starts afresh" if p.restart else ""), "goal")}

def render(p, s):
    robot = "^>v<"[s["heading"]]
    return "\n".join([row[:s["column"]] + robot + row[s["column"] + 1:] if r == s["row"] else row for r, row in enumerate(MAP)])
