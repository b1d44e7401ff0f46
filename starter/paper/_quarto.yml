project:
  type: default
  output-dir: _build
  resources: ["**/_*.qmd"] # so that `quarto preview paper/` sees an edit of an included file
filters: [claims]
format:
  html:
    embed-resources: true
  typst: default
