// What one model and its program answer for a maze.
"use strict";

const TOKEN = PLAYGROUND.special_tokens;

/** Each token before the path, with its position. */
function promptOf(labelled) {
  const id = (cell) => PLAYGROUND.cell_tokens[cell];
  const from = (start, tokens) => tokens.map((token, n) => ({ token, position: start + n }));
  const entries = labelled.entries.flatMap(({ ends: [u, v], slot }) =>
    from(1 + 4 * slot, [id(u), TOKEN["<-->"], id(v), TOKEN[";"]]),
  );
  const question = [
    ...[TOKEN["<ORIGIN_START>"], id(labelled.origin), TOKEN["<ORIGIN_END>"]],
    ...[TOKEN["<TARGET_START>"], id(labelled.target), TOKEN["<TARGET_END>"], TOKEN["<PATH_START>"]],
  ];
  return [...from(0, [TOKEN["<ADJLIST_START>"]]), ...entries, ...from(1 + 4 * SLOTS, [TOKEN["<ADJLIST_END>"], ...question])];
}

class Solver {
  constructor(model) {
    this.model = model;
    this.network = new Network(model);
  }

  /** The greedy path, and for each of its cells the logits and the program's scores for the next. */
  answer(maze) {
    const labelled = asLabelled(maze);
    const sequence = promptOf(labelled);
    const atTarget = this.network.streams(sequence).at(-3);
    const { program, numbers } = this.model;
    const path = [];
    const steps = [];
    let label = labelled.origin;
    while (label >= 0 && path.length < CELLS.length) {
      path.push(label);
      sequence.push({ token: PLAYGROUND.cell_tokens[label], position: sequence.at(-1).position + 1 });
      const logits = [...this.network.logits(this.network.streams(sequence).at(-1))];
      steps.push({ logits, scores: PROGRAMS[program](labelled, path, numbers) });
      label = PLAYGROUND.cell_tokens.indexOf(logits.indexOf(Math.max(...logits)));
    }
    const cells = path.map((each) => maze.labels.indexOf(each));
    return { path: cells, steps, forks: forksOf(maze, cells, steps), distances: this.distances(maze, atTarget) };
  }

  /** After each layer, each cell's distance from the target, as a probe reads it at the target's token. */
  distances(maze, stream) {
    return this.model.probes.map(({ weights, intercepts }, layer) =>
      maze.labels.map((label) => intercepts[label] + dot(Float64Array.from(weights[label]), stream[layer])),
    );
  }
}

/** Each choice on the path, with the model's probabilities and the program's move. */
function forksOf(maze, path, steps) {
  return path.flatMap((cell, n) => {
    const moves = legalMoves(maze, path.slice(0, n + 1));
    if (moves.length < 2 || cell === maze.target) return [];
    const probabilities = softmax(steps[n].logits);
    const score = (move) => steps[n].scores[maze.labels[move]];
    return {
      cell,
      moves: moves.map((to) => ({ to, probability: probabilities[PLAYGROUND.cell_tokens[maze.labels[to]]] })),
      predicted: moves.reduce((best, move) => (score(move) > score(best) ? move : best)),
    };
  });
}

function outcomeOf(maze, path) {
  const wall = path.findIndex((cell, n) => n > 0 && !neighbours(maze, path[n - 1]).includes(cell));
  if (wall > 0) return `Wrong: it jumps from ${nameOf(maze.labels[path[wall - 1]])} to ${nameOf(maze.labels[path[wall]])}.`;
  if (path.at(-1) !== maze.target) return "Wrong: it does not end at the target.";
  return path.length === shortestPath(maze).length ? "Right: a shortest path." : "Wrong: it takes a detour.";
}
