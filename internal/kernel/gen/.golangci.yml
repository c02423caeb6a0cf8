version: "2"
linters:
  settings:
    staticcheck:
      # With these imported by dot, a kernel reads like assembly.
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
formatters:
  enable: [gofmt]
