// The two written-down algorithms, step for step as in src/mazeclaims/solvers/search.py and
// shortcut.py, which explain them. Each gives a score to every cell.
"use strict";

const total = (values) => values.reduce((a, b) => a + b, 0);

function searchScores(maze, path, { hops, fade, crowding, glimpse, bet, dimming, sight }) {
  const fromTarget = hopsFrom(maze, maze.target);
  const strengths = [1];
  for (let hop = 1; hop <= hops; hop++) {
    const crowd = CELLS.filter((cell) => fromTarget.get(cell) === hop).length;
    strengths.push((strengths.at(-1) * fade) / Math.max(crowd, 1) ** crowding);
  }
  const signal = CELLS.map((cell) => strengths[fromTarget.get(cell)] ?? 0);

  const onward = { entries: maze.entries.filter(({ ends }) => !ends.some((cell) => path.includes(cell))) };
  return CELLS.map((move) => {
    const inSight = [...hopsFrom(onward, move)].filter(([, hop]) => hop > 0 && hop <= sight);
    const seen = inSight.map(([cell, hop]) => glimpse ** hop * signal[cell] + bet * dimming ** hop);
    return Math.log(signal[move] + bet * dimming ** sight + total(seen));
  });
}

function shortcutScores(maze, path, { habit, step, seep, dead_end, noise, bulk, rounds, walls, usual }) {
  const listed = maze.entries.flatMap(({ ends }) => ends);
  const counts = CELLS.map((cell) => listed.filter((other) => other === cell).length);
  const isDeadEnd = (cell) => counts[cell] <= 1;
  const isFree = (cell) => !path.includes(cell);

  let belief = walls.map((ends, wall) => (ends.every(isDeadEnd) ? -Infinity : habit * usual[wall]));
  const along = (amounts) => {
    const received = CELLS.map(() => 0);
    walls.forEach(([u, v], wall) => {
      const open = 1 / (1 + Math.exp(-belief[wall]));
      received[u] += open * amounts[v];
      received[v] += open * amounts[u];
    });
    return received;
  };
  for (let round = 0; round < rounds; round++) {
    const lacking = along(CELLS.map(() => 1)).map((guessed, cell) => counts[cell] - guessed);
    belief = belief.map((before, wall) => before + step * total(walls[wall].map((cell) => lacking[cell])));
  }

  const atTarget = CELLS.map((cell) => (cell === maze.target ? 1 : 0));
  const passes = CELLS.map((cell) => (!isFree(cell) ? 0 : isDeadEnd(cell) ? dead_end : 1));
  let signal = atTarget;
  for (let round = 0; round < 2 * SIZE - 2; round++) {
    signal = along(signal).map((amount, cell) => Math.max(atTarget[cell], seep * passes[cell] * amount));
  }

  const exits = counts.map((count) => Math.max(count - 1, 0));
  const beyond = along(CELLS.map((cell) => (isFree(cell) ? exits[cell] : 0)));
  return CELLS.map((cell) => Math.log(signal[cell] + noise) + bulk * Math.log(1 + exits[cell] * (1 + beyond[cell])));
}

const PROGRAMS = { search: searchScores, shortcut: shortcutScores };
