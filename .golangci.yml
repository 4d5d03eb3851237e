version: "2"

run:
  build-tags: [real]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - funlen
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    # Imports go one way: cmd → adapters → loop → planning → markdown.
    depguard:
      rules:
        markdown:
          files: ["${base-path}/markdown/**"]
          deny:
            - {pkg: kelix/planning, desc: markdown knows nothing of tasks}
            - {pkg: kelix/loop, desc: imports go one way}
            - {pkg: kelix/adapters, desc: imports go one way}
        planning:
          files: ["${base-path}/planning/**"]
          deny:
            - {pkg: kelix/loop, desc: imports go one way}
            - {pkg: kelix/adapters, desc: imports go one way}
        pure:
          files: ["${base-path}/planning/**", "${base-path}/markdown/**", "!$test"]
          deny:
            - {pkg: os, desc: rules are pure functions over values}
            - {pkg: time, desc: rules know no clock}
        loop:
          files: ["${base-path}/loop/**", "!$test"]
          deny:
            - {pkg: kelix/adapters, desc: the loop declares the interfaces that it needs}
            - {pkg: os, desc: effects belong in an adapter}
        cli:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - {pkg: kelix/cmd, desc: imports go one way}
            - {pkg: github.com/urfave/cli, desc: only cmd knows the command line}
        goldmark:
          files: ["$all", "!${base-path}/markdown/**"]
          deny:
            - {pkg: github.com/yuin/goldmark, desc: only markdown imports goldmark}
        go-git:
          files: ["$all", "!${base-path}/adapters/git/**"]
          deny:
            - {pkg: github.com/go-git, desc: only the git adapter knows which git}
        standin:
          files: ["$all", "!$test", "!${base-path}/internal/forge/realgitea/**"]
          deny:
            - {pkg: kelix/internal/forge/realgitea, desc: it is for tests}
            - {pkg: kelix/adapters/chat/standin, desc: stand-ins are for tests}
            - {pkg: kelix/internal/forge/standin, desc: stand-ins are for tests}
    errcheck:
      exclude-functions:
        # Closing what was only read, or cleaning up, leaves nothing to do on failure.
        - (*os.File).Close
        - (*os.Root).Close
        - (*os.Process).Release
        - (io.ReadCloser).Close
        - (*github.com/gofrs/flock.Flock).Close
        - os.Remove
        - os.RemoveAll
        # A closed terminal must not stop a run.
        - fmt.Fprint
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    funlen:
      lines: 60
      statements: -1
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - {path: _test\.go, linters: [funlen]} # tables are long
      - {linters: [revive], text: 'exported method \w+\.Name should have comment'}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
