apiVersion: v2
name: berth
description: Edit how Kubernetes workloads are scheduled, and see where their pods will land first
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.28.0-0"
