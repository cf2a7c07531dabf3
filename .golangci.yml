version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules: [latitudine] # Italian
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
