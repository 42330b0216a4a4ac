description = """Walk to the light to learn where you are. The agent must stop at position 0 (G) of a line, which
pays 100, while stopping elsewhere costs 100 and a step costs 1. It reads its position with noise that grows with its
distance from the light, drawn as * (after Platt, Tedrake, Kaelbling and Lozano-Perez, 2010)."""

params = {
    "size": param(10, "the line runs from -size to size", min = 1, max = 60),
    "light": param(5, "position of the light", min = -60, max = 60),
    "spread": param(3, "the start is uniform from -spread to spread", min = 0, max = 60),
    "noise": param(1.0, "standard deviation of a reading, for each step away from the light", min = 0, max = 1000),
}
actions = ["left", "right", "stop"]
discount = 0.95

def on_line(p, x):
    return max(-p.size, min(x, p.size))

def instructions(p):
    return """You are on a line from %d to %d, at a random whole position within %d of 0. A step left (down by 1) or right (up by 1)
pays -1. Stopping ends the episode, and pays 100 at position 0 and -100 elsewhere. After each step you get a reading of your position,
whose noise has a standard deviation of %s times your distance from a light at position %d.""" % (-p.size, p.size, p.spread, p.noise, p.light)

def start(p):
    return {"position": uniform(range(on_line(p, -p.spread), on_line(p, p.spread) + 1))}

def step(p, s, action):
    if action == "stop":
        return outcome(s, reward = 100 if s["position"] == 0 else -100, terminated = True)
    return outcome({"position": on_line(p, s["position"] + (1 if action == "right" else -1))}, reward = -1)

def observe(p, action, s):
    deviation = p.noise * abs(s["position"] - p.light)
    if deviation == 0:
        return {"reading": s["position"]}

    # A bell curve, rounded because the last digits of exp differ between processors.
    weights = {x: math.round(1e6 * math.exp(-math.pow((x - s["position"]) / deviation, 2) / 2)) for x in range(-p.size, p.size + 1)}
    total = sum(weights.values())
    return {"reading": chance({x: weight / total for x, weight in weights.items()})}

legend = {"G": ("where stopping pays", "goal"), "*": "the light"}

def render(p, s):
    marks = {p.light: "*"} | {0: "G"}
    return "".join(["@" if x == s["position"] else marks.get(x, ".") for x in range(-p.size, p.size + 1)])
