project:
  type: default
  output-dir: _build
  render: [index.qmd]
  pre-render: prepare.py
# `quarto preview` reads an included file again only if this file names it.
watched:
  - _abstract.qmd
  - _introduction.qmd
  - _method.qmd
  - _shortcut.qmd
  - _search.qmd
  - _programs.qmd
  - _tests.qmd
  - _limits.qmd
  - _bookkeeping.qmd
  - _junctions.qmd
  - _probes.qmd
  - _moves.qmd
  - _prim.qmd
  - _interventions.qmd
  - _field.qmd
  - playground/playground.html
bibliography: refs.bib
citeproc: true
number-sections: true
shortcodes: [figures.lua]
filters: [claims]
format:
  html:
    embed-resources: true
    html-math-method: mathml
    toc: true
    format-links: false # the page must work as one file
    css: [paper.css, playground/playground.css]
  typst:
    papersize: a4
    margin: { x: 2.4cm, y: 2.2cm }
    fontsize: 10.5pt
    include-before-body:
      text: |
        #show figure.where(kind: "quarto-float-fig"): set figure(placement: auto)
        #show figure.caption: set text(size: 9pt)
        #show raw.where(block: false): box
