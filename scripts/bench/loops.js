// Algorithm 2, and one run of a policy, with each model written into the loop, as one would without Longrun. This runs in a worker.

/** @param {{ model: string, steps: number }} job */
export function hardCoded({ model, steps }) {
  const [cells, actions] = { "case-study": [20, 5], inventory: [111, 91] }[model] ?? [41, 25];
  const [q, visits, values] = [cells * actions, cells * actions, cells].map((size) => new Float64Array(size));

  /** @type {(y: number, a: number, cost: number, z: number, reference: number, offered: number) => void} */
  const update = (y, a, cost, z, reference, offered) => {
    const slot = y * actions + a;
    const old = q[slot];
    let least = old + (cost + values[z] - values[reference] - old) / (1 + ++visits[slot]);
    q[slot] = least;
    if (least < values[y]) {
      values[y] = least;
    } else if (old === values[y]) {
      for (let other = y * actions; other < y * actions + offered; other++)
        if (q[other] < least) least = q[other];
      values[y] = least;
    }
  };

  function caseStudy() {
    for (let t = 0, x = 0.5, y = 9; t < steps; t++) {
      const a = (Math.random() * 5) | 0;
      const u = 0.5 * a - 1;
      const cost = 0.7 * (1 - x) + 0.2 * (u + 1);
      x = Math.random() < 0.1 ? Math.random() : x + (Math.min(Math.max(x + u, 0), 1) - x) * Math.random();
      const z = Math.min((x * 20) | 0, 19);
      update(y, a, cost, z, 19, 5);
      y = z;
    }
  }

  // Demand comes from a table of quantiles, which is far quicker than a Poisson sampler.
  const demands = new Int32Array(4096);
  for (let k = 0, chance = Math.exp(-10), below = 0; k < 60; chance *= 10 / ++k) {
    demands.fill(k, Math.round(below * 4096));
    below += chance;
  }

  function inventory() {
    for (let t = 0, stock = 0; t < steps; t++) {
      const offered = Math.min(91, 81 - stock);
      const order = (Math.random() * offered) | 0;
      const left = stock + order - demands[(Math.random() * 4096) | 0];
      const cost = (order > 0 ? 64 : 0) + Math.max(left, 0) + 9 * Math.max(-left, 0);
      update(stock + 30, order, cost, Math.max(left, -30) + 30, 80, offered);
      stock = Math.max(left, -30);
    }
  }

  function linearQuadratic() {
    for (let t = 0, x = 0, y = 20, noise = 0, spare = 0; t < steps; t++) {
      // Marsaglia's polar method gives two normal draws at a time.
      if (t % 2) {
        noise = spare;
      } else {
        let radius;
        do {
          noise = 2 * Math.random() - 1;
          spare = 2 * Math.random() - 1;
          radius = noise * noise + spare * spare;
        } while (radius >= 1);
        const scale = Math.sqrt((-2 * Math.log(radius)) / radius);
        noise *= scale;
        spare *= scale;
      }
      const a = (Math.random() * 25) | 0;
      const u = 0.25 * a - 3;
      const cost = x * x + u * u;
      x = Math.min(Math.max(x + u + noise, -6), 6);
      const z = Math.min(((x + 6) * (41 / 12)) | 0, 40);
      update(y, a, cost, z, 20, 25);
      y = z;
    }
  }

  function longRun() {
    let total = 0;
    for (let t = 0, x = 0.5; t < steps; t++) {
      const u = x < 0.9 ? 1 : 0;
      total += 0.7 * (1 - x) + 0.2 * (u + 1);
      x = Math.random() < 0.1 ? Math.random() : x + (Math.min(Math.max(x + u, 0), 1) - x) * Math.random();
    }
    values[0] = total / steps;
  }

  const loop = { "case-study": caseStudy, inventory, "long-run": longRun }[model] ?? linearQuadratic;
  let best = Infinity;
  for (let round = 0; round < 5; round++) {
    const began = performance.now();
    loop();
    best = Math.min(best, performance.now() - began);
  }
  return (1000 * steps) / best;
}
