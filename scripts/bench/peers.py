"""Times the Python peers, and prints JSON.

peers.py learn MODEL | solve PROBLEM FILE | lattice QUEUES SIZE ACTIONS | two_products
"""

import json
import sys
import time

import numba
import numpy as np
import scipy.sparse as sparse
import scipy.sparse.linalg
from scipy.stats import poisson

TOLERANCE = 1e-8


def best_time(job, patience=1.0):
    began, best = time.perf_counter(), np.inf
    while True:
        start = time.perf_counter()
        answer = job()
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() - began > patience:
            return {"seconds": best, "average": float(answer)}


# Algorithm 2, with each model written into the loop.


@numba.njit(inline="always")
def update(q, visits, values, y, a, cost, z, reference, offered):
    visits[y, a] += 1
    old = q[y, a]
    new = old + (cost + values[z] - values[reference] - old) / (1 + visits[y, a])
    q[y, a] = new
    if new < values[y]:
        values[y] = new
    elif old == values[y]:
        for other in range(offered):
            new = min(new, q[y, other])
        values[y] = new


@numba.njit
def learn_case_study(steps):
    q, visits, values = np.zeros((20, 5)), np.zeros((20, 5)), np.zeros(20)
    x, y = 0.5, 9
    for _ in range(steps):
        a = int(np.random.random() * 5)
        u = 0.5 * a - 1
        cost = 0.7 * (1 - x) + 0.2 * (u + 1)
        reset, share = np.random.random() < 0.1, np.random.random()
        x = share if reset else x + (min(max(x + u, 0.0), 1.0) - x) * share
        z = min(int(x * 20), 19)
        update(q, visits, values, y, a, cost, z, 19, 5)
        y = z
    return values[19]


@numba.njit
def learn_inventory(steps):
    q, visits, values = np.zeros((111, 91)), np.zeros((111, 91)), np.zeros(111)
    demands = np.random.poisson(10.0, 4096)
    stock = 0
    for _ in range(steps):
        offered = min(91, 81 - stock)
        order = int(np.random.random() * offered)
        left = stock + order - demands[int(np.random.random() * 4096)]
        cost = 64.0 * (order > 0) + max(left, 0) + 9.0 * max(-left, 0)
        left = max(left, -30)
        update(q, visits, values, stock + 30, order, cost, left + 30, 80, offered)
        stock = left
    return values[80]


@numba.njit
def learn_linear_quadratic(steps):
    q, visits, values = np.zeros((41, 25)), np.zeros((41, 25)), np.zeros(41)
    x, y = 0.0, 20
    for _ in range(steps):
        a = int(np.random.random() * 25)
        u = 0.25 * a - 3
        cost = x * x + u * u
        x = min(max(x + u + np.random.standard_normal(), -6.0), 6.0)
        z = min(int((x + 6) * (41 / 12)), 40)
        update(q, visits, values, y, a, cost, z, 20, 25)
        y = z
    return values[20]


@numba.njit
def learn_long_run(steps):
    """No learning: one run of the case study under a policy."""
    x, total = 0.5, 0.0
    for _ in range(steps):
        u = 1.0 if x < 0.9 else 0.0
        total += 0.7 * (1 - x) + 0.2 * (u + 1)
        reset, share = np.random.random() < 0.1, np.random.random()
        x = share if reset else x + (min(max(x + u, 0.0), 1.0) - x) * share
    return total / steps


# Finite models, as one matrix with the row `action × states + state`, and costs by action and state.


def case_study(bins=1000):
    edges = np.linspace(0, 1, bins + 1)
    actions = np.linspace(-1, 1, 5)
    matrix = np.full((5, bins, bins), 0.1 / bins)
    for share in 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3):
        x = edges[:-1] + share / bins
        for rows, u in zip(matrix, actions):
            target = np.clip(x + u, 0, 1)
            low, width = np.minimum(x, target)[:, None], np.abs(target - x)[:, None]
            rows += 0.45 * (np.diff(np.clip((edges - low) / width, 0, 1)) if u else np.eye(bins))
    return matrix.reshape(-1, bins), 0.7 * (1 - edges[:-1] - 0.5 / bins) + 0.2 * (actions[:, None] + 1)


def lost_sales():
    count = 26 * 13 * 13
    order, stock, first, second = (axis.ravel() for axis in np.indices((13, 26, 13, 13)))
    levels = np.arange(26)
    # The chance of each stock left after demand.
    left = poisson.pmf(levels[:, None] - levels, 5)
    left[:, 0] = poisson.sf(levels - 1, 5)
    held = left @ levels
    row, after = np.nonzero(left[stock])
    following = (np.minimum(after + first[row], 25) * 13 + second[row]) * 13 + order[row]
    matrix = sparse.csr_matrix((left[stock[row], after], (row, following)), shape=(13 * count, count))
    return matrix, (held + 4 * (5 - levels + held))[stock].reshape(13, count)


def random_sparse(count=10_000, actions=5, successors=10):
    random = np.random.default_rng(1)
    chances = random.dirichlet(np.ones(successors), actions * count).ravel()
    rows = np.repeat(np.arange(actions * count), successors)
    matrix = sparse.csr_matrix((chances, (rows, random.integers(count, size=len(rows)))))
    return matrix, random.random((actions, count))


def queue(count=5000):
    blocks = []
    for rate in (0.48, 0.5, 0.52):
        up, down = 0.49 * (1 - rate), 0.51 * rate
        stay = np.full(count, 1 - up - down)
        stay[[0, -1]] += down, up
        blocks.append(sparse.diags([down, stay, up], [-1, 0, 1], shape=(count, count)))
    return sparse.vstack(blocks, "csr"), 0.001 * np.arange(count) + 40 * np.array([[0], [0.02], [0.04]])


def exported(path):
    """A model of Longrun's, in the form of `by_state`."""
    with open(path) as file:
        by_action = list(zip(*json.load(file)))
    pairs = [pair for states in by_action for pair in states]
    costs, columns, chances = zip(*pairs)
    starts = np.cumsum([0, *map(len, columns)])
    matrix = sparse.csr_matrix((np.concatenate(chances), np.concatenate(columns), starts))
    return matrix, np.reshape(costs, (len(by_action), -1))


def tandem(queues, size, actions):
    """Queues in series. Under the second action, the first server waits."""
    chances = {2: [0.3, 0.35, 0.35], 3: [0.22, 0.26, 0.26, 0.26]}[queues]
    shape, count = (size,) * queues, size**queues
    lengths = np.indices(shape).reshape(queues, count)

    def after(event, waits):
        moved = lengths.copy()
        passes = 1 if event == 0 else (lengths[event - 1] > 0) & (not (waits and event == 1))
        if event > 0:
            moved[event - 1] -= passes
        if event < queues:
            moved[event] += passes
        following = np.ravel_multi_index(moved, shape, mode="clip")
        return sparse.csr_matrix((np.full(count, chances[event]), (np.arange(count), following)), (count, count))

    blocks = [sum(after(event, waits) for event in range(queues + 1)) for waits in range(actions)]
    return sparse.vstack(blocks, "csr"), np.tile(np.arange(1.0, queues + 1) @ lengths, (actions, 1))


def tuned_values(chain, cost):
    """Relative values by SuperLU at its best on a lattice: with minimum degree on A + Aᵀ, and no pivoting. That needs
    a state that every other leads to, here the first."""
    system = (sparse.eye(len(cost)) - chain).tocsc()[1:, 1:]
    factors = scipy.sparse.linalg.splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    paid, steps = (np.append(0, factors.solve(each[1:])) for each in (cost, np.ones(len(cost))))
    return paid - steps * (cost[0] + (chain[0] @ paid)[0]) / (1 + (chain[0] @ steps)[0])


def policy_iteration(matrix, costs, patience=None, tuned=False):
    """Evaluates exactly, or with so many sweeps of the policy's own matrix."""
    count = costs.shape[1]
    states, h, evaluated = np.arange(count), np.zeros(count), None
    for _ in range(100_000):
        q = costs + (matrix @ h).reshape(costs.shape)
        policy = q.argmin(axis=0)
        improved = q[policy, states]
        low, high = (improved - h).min(), (improved - h).max()
        if high - low < TOLERANCE or (not patience and np.array_equal(policy, evaluated)):
            return (low + high) / 2 if patience else improved[0] - h[0]
        evaluated = policy
        chain, cost = matrix[policy * count + states], costs[policy, states]
        if patience:
            h = improved
            for _ in range(patience):
                h = cost + chain @ h
            h -= h[0]
        elif tuned:
            h = tuned_values(chain, cost)
        elif sparse.issparse(chain):
            system = sparse.hstack([np.ones((count, 1)), (sparse.eye(count) - chain)[:, 1:]], "csc")
            h = scipy.sparse.linalg.spsolve(system, cost)
            h[0] = 0
        else:
            system = np.eye(count) - chain
            system[:, 0] = 1
            h = np.linalg.solve(system, cost)
            h[0] = 0
    raise RuntimeError("no convergence")


def toolbox(matrix, costs):
    import mdptoolbox.mdp
    import mdptoolbox.util

    # Its input check makes sparse matrices dense, and is no part of solving.
    mdptoolbox.util.check = lambda *_: None
    count = costs.shape[1]
    blocks = [matrix[action * count : (action + 1) * count] for action in range(len(costs))]

    def job():
        solver = mdptoolbox.mdp.RelativeValueIteration(blocks, -costs.T, TOLERANCE, 10**6)
        solver.run()
        return -solver.average_reward

    return best_time(job)


def by_state(matrix, costs):
    matrix, count = sparse.csr_matrix(matrix), costs.shape[1]

    def pair(row):
        stored = slice(matrix.indptr[row], matrix.indptr[row + 1])
        return costs.flat[row], matrix.indices[stored].tolist(), matrix.data[stored].tolist()

    return [[pair(action * count + state) for action in range(len(costs))] for state in range(count)]


def mdp_solver(matrix, costs):
    import mdpsolver

    pairs = by_state(matrix, costs)
    part = lambda at: [[pair[at] for pair in state] for state in pairs]
    times = []
    for _ in range(3):
        solver = mdpsolver.model()
        solver.mdp(rewards=(-costs.T).tolist(), tranMatColumns=part(1), tranMatProbs=part(2))
        solver.solve(criterion="average", tolerance=TOLERANCE, parallel=False)
        times.append(solver.getRuntime() / 1000)
    h = -np.array(solver.getValueVector())
    return {"seconds": min(times), "average": float(np.mean((costs + (matrix @ h).reshape(costs.shape)).min(axis=0) - h))}


def storm(matrix, costs, equations=None):
    """Storm stops at about six digits, which its Python interface has no setting for."""
    import stormpy
    from stormpy import models

    # Its relative criterion never stops at a negative average.
    shift = min(costs.min(), 0)
    costs = costs - shift
    actions, count = costs.shape
    rows = np.arange(actions * count).reshape(actions, count).T.ravel()
    entries = sparse.csr_matrix(matrix)[rows].sorted_indices().tocoo()
    builder = stormpy.datastructures.SparseMatrixBuilder(has_custom_row_grouping=actions > 1)
    groups = list(range(0, len(rows), actions)) if actions > 1 else []
    builder.add_next_values(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups)
    labels = models.StateLabeling(count)
    labels.add_label("init")
    labels.add_label_to_state("init", 0)
    rewards = {"cost": models.SparseRewardModel(optional_state_action_reward_vector=costs.T.ravel().tolist())}
    parts = models.SparseModelComponents(builder.build(), labels, rewards)
    model = (models.SparseMdp if actions > 1 else models.SparseDtmc)(parts)
    question = stormpy.parse_property("Rmin=? [LRA]" if actions > 1 else "R=? [LRA]")
    environment = stormpy.Environment()
    if equations:
        environment.solver().set_linear_equation_solver_type(getattr(stormpy.environments.EquationSolverType, equations))
    return best_time(lambda: shift + stormpy.model_checking(model, question, environment=environment).get_value(0))


def lattice(queues, size, actions):
    matrix, costs = tandem(int(queues), int(size), int(actions))
    return {
        "SciPy": best_time(lambda: policy_iteration(matrix, costs)),
        "SciPy, tuned": best_time(lambda: policy_iteration(matrix, costs, tuned=True)),
        # On these chains, Eigen is the fastest of Storm's linear solvers.
        "Storm": storm(matrix, costs, "EIGEN" if len(costs) == 1 else None),
    }


def solve(name, path):
    build = (lambda: exported(path)) if name == "exported" else globals()[name]
    matrix, costs = build()
    if name == "random_sparse":
        json.dump(by_state(matrix, costs), open(path, "w"))
    peers = {"Storm": storm(matrix, costs)}
    # Sweeps take minutes on the queue, and factorising takes as long on the two sparse models that mix quickly.
    if name in ("case_study", "queue"):
        peers["SciPy policy iteration"] = best_time(lambda: policy_iteration(matrix, costs))
    if name != "queue":
        modified = (best_time(lambda: policy_iteration(matrix, costs, sweeps)) for sweeps in (5, 10, 20))
        peers["SciPy modified policy iteration"] = min(modified, key=lambda timed: timed["seconds"])
        peers["pymdptoolbox"] = toolbox(matrix, costs)
        peers["MDPSolver"] = mdp_solver(matrix, costs)
    return {"building": best_time(lambda: build()[1].flat[0])["seconds"], "peers": peers}


def two_products():
    """mdpax has this problem built in. Its time includes its tables and compiling, which each new problem needs."""
    from mdpax.problems import HendrixTwoProductPerishable
    from mdpax.solvers import RelativeValueIteration

    def job():
        return RelativeValueIteration(HendrixTwoProductPerishable(), epsilon=1e-4, verbose=0).solve().info.gain

    return best_time(job)


def learn(name, steps=4_000_000):
    loop = globals()[f"learn_{name}"]
    loop(1)
    return {"rate": steps / best_time(lambda: loop(steps))["seconds"]}


JOBS = {"learn": learn, "solve": solve, "lattice": lattice, "two_products": two_products}
print(json.dumps(JOBS[sys.argv[1]](*sys.argv[2:])))
