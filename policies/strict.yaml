# For releases where a surprise costs more than a late upgrade:  driftgate --plan --policy strict.yaml
apiVersion: driftgate/v1
kind: Policy
onUnknown: hold

rules:
  - match: {rule: patch-reverted}
    action: hold
    reason: the strict policy guards every patch, a controller's too
