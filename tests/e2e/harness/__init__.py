"""Real parts for black-box tests: a cluster, a chart repository, Helm and the driftgate program."""
