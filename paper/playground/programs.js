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

// Gauss-Jordan elimination. Each diagonal entry outweighs the rest of its row, so none needs a pivot.
function solveLinear(matrix, amounts) {
  let rows = matrix.map((row, at) => [...row, amounts[at]]);
  for (let step = 0; step < rows.length; step++) {
    const unit = rows[step].map((value) => value / rows[step][step]);
    rows = rows.map((row, at) => (at === step ? unit : row.map((value, column) => value - row[step] * unit[column])));
  }
  return rows.map((row) => row.at(-1));
}

function shortcutScores(maze, path, { pull, focus, habit, traffic, leak, odds }) {
  const listed = maze.entries.flatMap(({ ends }) => ends);
  const counts = CELLS.map((cell) => listed.filter((other) => other === cell).length);
  const charges = counts.map((count, cell) =>
    cell === maze.target ? count - 2 + pull : (count - 2) * (1 + focus / 2 ** gridSteps(cell, maze.target)),
  );

  const busy = counts.map((count, cell) => (cell === path.at(-1) ? 0 : count ** traffic));
  const balance = CELLS.map((cell) => {
    const conducts = CELLS.map((other) => odds[cell][other] ** habit * busy[cell] * busy[other]);
    return conducts.map((amount, other) => (other === cell ? total(conducts) + leak : -amount));
  });
  return solveLinear(balance, charges);
}

const PROGRAMS = { search: searchScores, shortcut: shortcutScores };
