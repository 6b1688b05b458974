version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, revive, unconvert]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # Imports point one way; docs/architecture.md draws it.
      rules:
        parsers-stay-in-syntax:
          files: ["$all", "!**/internal/scan/parse/syntax/**"]
          deny:
            - { pkg: github.com/evanw/esbuild, desc: only internal/scan/parse/syntax imports the parsers }
            - { pkg: github.com/tree-sitter, desc: only internal/scan/parse/syntax imports the parsers }
        below-the-rules:
          files:
            - "**/scoring/*.go"
            - "**/internal/{scan,packages,plaintext}/**"
            - "!**/internal/scan/{report,rules}/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/policy, desc: the analyzer applies the policy }
            - { pkg: github.com/triggerfish/triggerfish/rules, desc: the facts know nothing of rules }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/rules, desc: the facts know nothing of rules }
            - { pkg: github.com/triggerfish/triggerfish/analyzer, desc: the analyzer is above this package }
        packages-below-the-scanner:
          files: ["**/internal/packages/**", "!$test"]
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan, desc: fetching sees none of a plugin's files }
        solver-stands-alone:
          files: ["**/flow/solve/*.go", "!$test"]
          deny:
            - { pkg: github.com/triggerfish/triggerfish, desc: the solver knows no syntax and no API }
        heap-below-the-table:
          files: ["**/flow/{heap,taint}/*.go", "!$test"]
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/builtins, desc: the heap knows no built-in by name }
            - { pkg: github.com/triggerfish/triggerfish/internal/scan/flow/lower, desc: the heap walks no tree }
        scanner-below-its-users:
          files:
            - "**/{analyzer,rules,scoring}/*.go"
            - "**/internal/{scan,plaintext}/**"
            - "!**/internal/report/**"
            - "!$test"
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/report, desc: the scanner prints nothing }
            - { pkg: github.com/triggerfish/triggerfish/internal/server/config, desc: only the policy configures a scan }
            - { pkg: github.com/triggerfish/triggerfish/reef, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/publish, desc: the scanner gates it }
            - { pkg: github.com/triggerfish/triggerfish/loader, desc: the scanner gates it }
        reef-runs-nothing:
          files: ["**/{reef,publish}/*.go", "!$test"]
          deny:
            - { pkg: github.com/triggerfish/triggerfish/loader, desc: the Reef never runs a plugin }
            - { pkg: os/exec, desc: the Reef never runs a plugin }
        cli-on-top:
          files: ["$all", "!**/cmd/**", "!**/internal/cli/**"]
          deny:
            - { pkg: github.com/triggerfish/triggerfish/internal/cli, desc: only main imports the CLI }
            - { pkg: github.com/spf13/cobra, desc: commands live in internal/cli }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
