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
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
