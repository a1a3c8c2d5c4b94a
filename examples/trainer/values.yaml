resultsProxy:
  image:
    repository: registry.example.com/lab/results-proxy
    tag: "2.1.0"
  replicas: 1
  # The token that workers present. If empty, one is made at install and kept from then on.
  token: ""

datasets:
  # Where workers fetch training data over HTTPS.
  cidr: 192.0.2.0/24

autoUpgrade:
  # The chart repository to watch for newer versions. Required.
  repoUrl: ""
  schedule: "23 * * * *"
  suspend: false
  image:
    repository: alpine/helm
    tag: "3.16.4"
