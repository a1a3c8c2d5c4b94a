# Connections that must keep working, or stay closed. An upgrade that would break one is held, before anyone
# has had to patch; one that is broken already is a warning.
#
#   driftgate --plan -n lab --policy policies/flows.example.yaml
apiVersion: driftgate/v1
kind: Policy

flows:
  # An end is the known workloads that have these labels; where there are none, as for pods that are
  # started per job, it is a pod with just these labels.
  - name: workers report results
    from: {labels: {role: worker}} # the namespace is the release's unless given
    to: {labels: {app: results-proxy}}
    port: TCP/8888 # or a range: TCP/8000-8100
    expect: allowed

  - name: workers resolve names
    from: {labels: {role: worker}}
    to: {namespace: kube-system, labels: {k8s-app: kube-dns}}
    port: UDP/53

  # A cidr stands for addresses outside the cluster. `denied` means every one of them.
  - name: workers stay out of the office network
    from: {labels: {role: worker}}
    to: {cidr: 192.168.0.0/16}
    port: TCP/*
    expect: denied
