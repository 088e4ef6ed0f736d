version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usetesting, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Assembly is the only caller of this package's entry point.
      - path: internal/rt/cbridge/
        linters: [unused]
      # A check returns Done so that it can stand in an assignment.
      - text: shadow\.Done\) is always
        linters: [unparam]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
