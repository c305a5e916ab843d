version: "2"

run:
  timeout: 20m
  build-tags: [karmada]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - dupl
    - errorlint
    - exhaustive
    - gocognit
    - importas
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      # Closing something that was only read cannot lose data.
      exclude-functions: ["(io.Closer).Close", "(io.ReadCloser).Close"]
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 30
    importas:
      alias:
        - {pkg: k8s.io/api/core/v1, alias: corev1}
        - {pkg: k8s.io/apimachinery/pkg/api/errors, alias: apierrors}
        - {pkg: k8s.io/apimachinery/pkg/apis/meta/v1, alias: metav1}
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: cli > app > api > bulk, rename > editor, auth > inventory, preview > source > k8s > the pure packages.
    depguard:
      rules:
        product:
          files: ["**/internal/**", "!$test"]
          deny: [{pkg: berth/test, desc: nothing under test is linked into the product}]
        only-k8s-builds-clients:
          files: ["**/internal/**", "!**/internal/k8s/**", "!**/internal/cli/kubeconfig.go", "!$test"]
          deny:
            - {pkg: k8s.io/client-go/rest, desc: only internal/k8s connects to a cluster}
            - {pkg: k8s.io/client-go/kubernetes, desc: only internal/k8s connects to a cluster}
            - {pkg: k8s.io/client-go/tools/clientcmd, desc: only internal/k8s connects to a cluster}
        below-api:
          files: ["**/internal/**", "!**/internal/{api,app,cli}/**", "!$test"]
          deny: [{pkg: berth/internal/app$}, {pkg: berth/internal/api}, {pkg: berth/internal/bulk}, {pkg: berth/internal/rename}, {pkg: github.com/gin-gonic/gin}]
        below-editor:
          files: ["**/internal/{inventory,preview,source,k8s}/**", "**/internal/karmada/*.go"]
          deny: [{pkg: berth/internal/editor}, {pkg: berth/internal/auth}]
        below-inventory:
          files: ["**/internal/{source,k8s}/**", "!$test"]
          deny: [{pkg: berth/internal/inventory}, {pkg: berth/internal/preview}]
        below-source:
          files: ["**/internal/k8s/**"]
          deny: [{pkg: berth/internal/source}]
        asks-a-source:
          files: ["**/internal/preview/**", "**/internal/source/*.go"]
          deny:
            - {pkg: berth/internal/k8s, desc: a question knows of no connection to a cluster}
            - {pkg: berth/internal/source/live, desc: a question knows of no connection to a cluster}
            - {pkg: berth/internal/inventory, desc: a question knows of no connection to a cluster}
        scheduling:
          files: ["**/internal/scheduling/**"]
          deny: [{pkg: berth/internal/patch, desc: scheduling knows nothing of edits}, {pkg: berth/internal/preview}]
        pure:
          files: ["**/internal/{async,export,i18n,kinds,managers,patch,presets,problem,scheduling}/**", "!$test"]
          deny:
            - {pkg: berth/internal/k8s}
            - {pkg: berth/internal/source}
            - {pkg: berth/internal/inventory}
            - {pkg: berth/internal/editor}
            - {pkg: berth/internal/auth}
            - {pkg: net/http}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
