"must be kubectl or kustomize": "必须是 kubectl 或 kustomize"
