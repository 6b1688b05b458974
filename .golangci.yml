version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, lll, misspell, revive, unconvert]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      enabled-checks: [initClause]
    lll:
      line-length: 140
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: ^modules\.Module\.Package$, msg: package blame decides between own code and a package }
    depguard:
      # Imports point one way; docs/architecture.md draws it.
      rules:
        plugin-stands-alone:
          files:
            - "**/internal/plugin/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish, desc: every layer imports it }
        parsers-stay-in-syntax:
          files:
            - "$all"
            - "!**/internal/scan/parse/syntax/**"
          deny:
            - { pkg: github.com/evanw/esbuild, desc: only package syntax imports the parsers }
            - { pkg: github.com/tree-sitter, desc: only package syntax imports the parsers }
        packages-below-the-scanner:
          files:
            - "**/internal/{packages,datadir}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan, desc: fetching sees none of a plugin's files }
        reading-below-the-analysis:
          files:
            - "**/internal/scan/{source,parse,modules,text,manifest}/**"
            - "**/internal/agentcompat/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow, desc: the analysis is above this package }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/facts, desc: the analysis is above this package }
        solver-stands-alone:
          files:
            - "**/flow/solve/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish, desc: the solver knows no syntax and no API }
        heap-below-the-table:
          files:
            - "**/flow/{heap,taint}/*.go"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/builtins, desc: the heap knows no built-in by name }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/lower, desc: the heap walks no tree }
        flow-below-the-facts:
          files:
            - "**/internal/scan/flow/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/facts, desc: the facts read the result of flow }
        only-facts-read-the-heap:
          files:
            - "$all"
            - "!**/internal/scan/{flow,facts}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/heap, desc: ask package facts }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/lower, desc: ask package facts }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/solve, desc: ask package facts }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/taint, desc: ask package facts }
        facts-below-blame:
          files:
            - "**/internal/scan/**"
            - "!**/internal/scan/{blame,rules}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/blame, desc: the facts treat own code and packages alike }
        below-the-rules:
          files:
            - "**/scoring/*.go"
            - "**/internal/{scan,packages,plaintext,datadir,agentcompat}/**"
            - "!**/internal/scan/rules/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/rules, desc: the facts know nothing of rules }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/rules, desc: the facts know nothing of rules }
        below-the-policy:
          files:
            - "**/scoring/*.go"
            - "**/internal/{scan,packages,plaintext,datadir,agentcompat}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/policy, desc: the analyzer applies the policy }
            - { pkg: github.com/triggerfish/triggerfish/analyzer, desc: the analyzer is above this package }
        scanner-below-its-users:
          files:
            - "**/{analyzer,rules,scoring}/*.go"
            - "**/internal/{scan,policy,packages,plaintext,datadir,agentcompat}/**"
            - "!**/packagetest/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/report, desc: the scanner prints nothing }
            - { pkg: github.com/triggerfish/triggerfish/internal/server, desc: only the policy configures a scan }
            - { pkg: github.com/triggerfish/triggerfish/internal/gate, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/internal/reef, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/reef, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/publish, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/loader, desc: the scanner gates it }
        reef-runs-nothing:
          files:
            - "**/{reef,publish}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/loader, desc: the Reef never runs a plugin }
            - { pkg: os/exec, desc: the Reef never runs a plugin }
        cli-on-top:
          files:
            - "$all"
            - "!**/cmd/**"
            - "!**/internal/cli/**"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/cli, desc: only main imports the CLI }
            - { pkg: github.com/spf13/cobra, desc: commands live in internal/cli }
  exclusions:
    rules:
      # Package modules finds a file's package, and lower spends less on one.
      - { linters: [forbidigo], path: 'internal/scan/(blame|modules|flow/lower)/|_test\.go' }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
