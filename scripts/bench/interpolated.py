"""Times a regulator's optimum and a policy's grade in Numba: `interpolated.py FILE`. Prints JSON.

FILE describes the regulator, and has the binned policy, its optimum and the errors to be reached. Each state feeds
the one before it, and the action pushes the last.
"""

import json
import sys
import time
from pathlib import Path

import numba
import numpy as np
from scipy.special import ndtr

FEED, NOISE = 0.3, 0.5
RUNS = 32
MAX_POINTS = 2_000_000


@numba.njit(inline="always")
def cubic(at: float, reach: float, points: int) -> tuple[int, tuple[float, float, float, float]]:
    """The first of the four points around a value, and their weights."""
    place = (min(max(at, -reach), reach) + reach) / (2 * reach) * (points - 1)
    first = min(max(int(place) - 1, 0), points - 4)
    t = place - first
    a, b, c = t - 1, t - 2, t - 3
    return first, (-a * b * c / 6, t * b * c / 2, -t * a * c / 2, t * a * b / 6)


@numba.njit(fastmath=True)
def backup(means: np.ndarray, axis: np.ndarray, states: int, keep: float, actions: np.ndarray) -> np.ndarray:
    """The action moves only the last state, so the others are interpolated once for all actions."""
    points, reach = len(axis), axis[-1]
    new, line, x = np.empty_like(means), np.empty(points), np.empty(states)
    firsts, weights = np.empty(states - 1, np.int64), np.empty((states - 1, 4))
    for node in range(len(means)):
        rest = node
        for state in range(states - 1, -1, -1):
            x[state], rest = axis[rest % points], rest // points
        for state in range(states - 1):
            firsts[state], weights[state] = cubic(keep * x[state] + FEED * x[state + 1], reach, points)
        line[:] = 0
        for corner in range(4 ** (states - 1)):
            start, weight = 0, 1.0
            for state in range(states - 1):
                step = corner >> 2 * state & 3
                start, weight = (start + firsts[state] + step) * points, weight * weights[state, step]
            for at in range(points):
                line[at] += weight * means[start + at]
        best = np.inf
        for u in actions:
            at, w = cubic(keep * x[-1] + u, reach, points)
            best = min(best, u * u + w[0] * line[at] + w[1] * line[at + 1] + w[2] * line[at + 2] + w[3] * line[at + 3])
        new[node] = best + x @ x
    return new


@numba.njit
def smoothing(axis: np.ndarray, offsets: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The matrix that takes the mean of an interpolant over the noise."""
    matrix = np.zeros((len(axis), len(axis)))
    for row in range(len(axis)):
        for offset, chance in zip(offsets, chances):
            first, weights = cubic(axis[row] + offset, axis[-1], len(axis))
            for step in range(4):
                matrix[row, first + step] += chance * weights[step]
    return matrix


def on_grid(points: int, states: int, keep: float, reach: float, actions: np.ndarray, tolerance: float) -> float:
    axis, edges = np.linspace(-reach, reach, points), np.linspace(-6, 6, 601)
    matrix = smoothing(axis, NOISE * (edges[1:] + edges[:-1]) / 2, np.diff(ndtr(edges)))
    values = np.zeros(points**states)
    while True:
        means = values
        for _ in range(states):
            means = (matrix @ means.reshape(-1, points).T).ravel()
        change = backup(means, axis, states, keep, actions) - values
        if np.ptp(change) < tolerance:
            return float(change.max() + change.min()) / 2
        values += change - change[0]


def optimum(states: int, keep: float, reach: float, actions: np.ndarray, error: float, known: float) -> float:
    """Grids get about twice the points until two agree. Coarse ones can agree by luck, so it must also be right."""
    points, last = 3.0 + 32 / states, np.inf
    while points**states < MAX_POINTS:
        found = on_grid(round(points), states, keep, reach, actions, error / 2)
        if abs(found - last) <= error and abs(found - known) <= 2 * error:
            return found
        points, last = points * 2 ** (1 / states), found
    raise RuntimeError(f"the optimum is {last}, not {known}")


@numba.njit(fastmath=True)
def run(
    x: np.ndarray, policy: np.ndarray, bins: int, keep: float, reach: float, steps: int, random: np.random.Generator
) -> float:
    total, scale = 0.0, bins / (2 * reach)
    for _ in range(steps):
        cell = 0
        for value in x:
            cell = cell * bins + min(int((value + reach) * scale), bins - 1)
            total += value * value
        u = policy[cell]
        total += u * u
        for state in range(len(x)):
            push = FEED * x[state + 1] if state + 1 < len(x) else u
            x[state] = min(max(keep * x[state] + push + NOISE * random.standard_normal(), -reach), reach)
    return total / steps


def grade(states: int, policy: np.ndarray, bins: int, keep: float, reach: float, error: float) -> float:
    """Simulates until the 95% interval is narrow enough."""
    random, x, averages = np.random.default_rng(1), np.zeros(states), []
    while len(averages) < RUNS or 2 * np.std(averages) / np.sqrt(len(averages)) > error:
        averages.append(run(x, policy, bins, keep, reach, 20_000, random))
    return float(np.mean(averages))


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    states, keep, reach = job["states"], job["keep"], float(job["reach"])
    actions, policy = np.linspace(-3, 3, job["levels"]), np.array(job["policy"], float)
    parts = {
        "optimum": (lambda error: optimum(states, keep, reach, actions, error, job["optimum"]), job["error"]),
        "grade": (lambda error: grade(states, policy, job["bins"], keep, reach, error), job["interval"]),
    }
    timed = {}
    for name, (part, error) in parts.items():
        part(10.0)  # Compiles it.
        start = time.perf_counter()
        timed[name] = {"average": part(error), "seconds": time.perf_counter() - start}
    print(json.dumps(timed))


main()
