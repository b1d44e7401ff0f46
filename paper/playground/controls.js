// Joins the controls in playground.html to the maze, the solvers and the boards.
"use strict";

const NEAR = 6; // hops, about the mean distance: a probe that knows nothing of a cell reads this

class Playground {
  constructor(root) {
    this.part = (name) => root.querySelector(`[data-part="${name}"]`);
    this.pickedEnd = () => root.querySelector("[name=picked-end]:checked").value;
    this.history = [];
    this.panels = PLAYGROUND.models.map((model) => this.addPanel(model));
    for (const example of PLAYGROUND.examples) this.addExample(example);

    const edits = {
      relabel: withChainRelabelled,
      shuffle: withLabelsShuffled,
      restore: (maze) => ({ ...maze, labels: CELLS }),
    };
    for (const [name, edit] of Object.entries(edits)) {
      this.part(name).addEventListener("click", () => this.edit(edit(this.maze)));
    }
    this.part("undo").addEventListener("click", () => this.show(this.history.pop()));

    const layer = this.part("layer");
    layer.max = Math.max(...PLAYGROUND.models.map((model) => model.probes.length)) - 1;
    layer.value = Math.floor(layer.max / 2);
    layer.addEventListener("input", () => this.draw());
    this.show(PLAYGROUND.examples[0].maze);
  }

  addPanel(model) {
    const element = this.part("panel").content.firstElementChild.cloneNode(true);
    this.part("panels").append(element);
    element.querySelector(".heading").textContent = model.title;
    element.querySelector(".program").textContent = `The ${model.program} takes`;
    const board = new Board(element.querySelector(".board"), (cells) => this.pick(cells));
    return { model, element, board, solver: new Solver(model) };
  }

  addExample({ title, maze }) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: title });
    button.addEventListener("click", () => this.edit(maze));
    this.part("examples").append(button);
  }

  pick(cells) {
    const isWall = cells.length === 2;
    this.edit(isWall ? withWallToggled(this.maze, ...cells) : withEndMoved(this.maze, this.pickedEnd(), cells[0]));
  }

  edit(maze) {
    this.history.push(this.maze);
    this.show(maze);
  }

  show(maze) {
    this.maze = maze;
    this.answers = this.panels.map(({ solver }) => solver.answer(maze));
    this.part("undo").disabled = this.history.length === 0;
    this.part("restore").disabled = !isShuffled(maze);
    this.part("relabel").disabled = withChainRelabelled(maze) === null;
    const odd = oddities(maze).join("; ");
    this.part("notice").textContent = odd && `This maze is unlike any in training: ${odd}.`;
    this.panels.forEach((panel, n) => this.describe(panel, this.answers[n]));
    this.draw();
  }

  describe({ model, element }, answer) {
    const name = (cell) => nameOf(this.maze.labels[cell]);
    const unseen = isShuffled(this.maze) && !model.shuffled ? " It never saw shuffled labels in training." : "";
    element.querySelector(".outcome").textContent = outcomeOf(this.maze, answer.path) + unseen;
    const rows = answer.forks.map(({ cell, moves, predicted }) => {
      const choices = moves.map(({ to, probability }) => `${name(to)}&nbsp;${percent(probability)}`);
      return `<tr><td>${name(cell)}</td><td>${choices.join(", ")}</td><td>${name(predicted)}</td></tr>`;
    });
    element.querySelector("tbody").innerHTML = rows.join("");
  }

  draw() {
    const layer = this.part("layer").valueAsNumber;
    this.part("layer-number").textContent = layer;
    this.panels.forEach(({ board }, n) => {
      const { distances } = this.answers[n];
      const shades = CELLS.map((cell) => (distances.length ? 1 - distances[layer][cell] / NEAR : 0));
      board.draw(this.maze, this.answers[n], shades.map((shade) => Math.min(Math.max(shade, 0), 1)));
    });
  }
}

const playground = new Playground(document.querySelector(".playground"));
