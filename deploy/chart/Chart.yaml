apiVersion: v2
name: driftgate
description: Holds a Helm release's automatic upgrade for as long as it would undo an operator's patch
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.24.0-0"
