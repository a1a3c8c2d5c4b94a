#!/bin/sh
# Moves the release to the newest stable version of its chart, if that is newer than the deployed one.
set -eu

# Not `helm get metadata`: after a failed attempt that names the version that failed, which would never be retried.
history=$(helm history "$RELEASE_NAME" --namespace "$RELEASE_NAMESPACE" --output yaml)
deployed=$(echo "$history" | awk '/^  chart: / {chart = $2} /^  status: deployed$/ {print chart}' | tail -n 1)
installed=${deployed#"$CHART_NAME"-}

chart=$(helm show chart "$CHART_NAME" --repo "$REPO_URL")
newest=$(echo "$chart" | awk '/^version: / {print $2}')

if [ "$(printf '%s\n' "$installed" "$newest" | sort -V | tail -n 1)" = "$installed" ]; then
  echo "$RELEASE_NAME is at $installed; there is nothing newer"
  exit 0
fi

echo "upgrading $RELEASE_NAME from $installed to $newest"
helm upgrade "$RELEASE_NAME" "$CHART_NAME" \
  --repo "$REPO_URL" \
  --version "$newest" \
  --namespace "$RELEASE_NAMESPACE" \
  --reuse-values
