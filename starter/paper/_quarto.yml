project:
  type: default
  output-dir: _build
filters: [claims]
format:
  html:
    embed-resources: true
  typst: default
