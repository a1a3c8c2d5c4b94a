# Built into the program. A file given with --policy is laid over it: that file's rules come first,
# and the first rule that matches a finding sets its action. See docs/policy.md.
apiVersion: driftgate/v1
kind: Policy

# When something essential cannot be checked: pause the upgrader (hold), or leave it as it is (leave).
onUnknown: hold

# A hold or an unknown verdict that stands is announced again this often; or `never`.
remindAfter: 24h

rules:
  - match:
      rule: patch-reverted
      manager:
        - kube-controller-manager # the HorizontalPodAutoscaler
        - k3s # the same, on k3s
        - keda
        - keda-operator
        - vpa-*
        - pod_nanny # the addon resizer
        - cluster-proportional-autoscaler
        - cainjector
        - cert-manager-cainjector
        - service-ca-operator
        - pilot-discovery # Istio's webhook certificates
        - Reloader
    action: warn
    reason: a controller made this change, and will make it again
