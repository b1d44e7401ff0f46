project:
  type: default
  output-dir: _build
  render: [index.qmd]
  pre-render: prepare.py
  resources: ["**/_*.qmd", "playground/*.html"] # so that `quarto preview paper/` sees their edits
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
