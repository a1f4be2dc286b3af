version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Messages to a terminal or log: there is nowhere to report that they failed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    rules:
      # A deferred Close is for readers and for paths that have already failed.
      # Code that wrote something closes it in line and checks the error.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
