# Known faults in how a distribution enforces NetworkPolicies. Built into the program: a `pods-isolated`
# finding quotes each advisory whose `isolation` is its direction and whose `servers` match the API
# server's version (`*` matches anything).
advisories:
  - servers: ["v1.28.8+k3s1"]
    isolation: ingress
    text: >-
      Advisory: k3s v1.28.8+k3s1 wrongly drops kubelet probes to ingress-isolated pods on IPv6.
      v1.28.9 fixes that.
