apiVersion: v1
kind: ConfigMap
{{ include "driftgate.metadata" (dict "root" . "name" (include "driftgate.configName" .) "namespace" .Release.Namespace) }}
data:
  policy.yaml: |
    apiVersion: driftgate/v1
    kind: Policy
    {{- range $key, $value := omit .Values.policy "apiVersion" "kind" }}
      {{- if $value }}{{ dict $key $value | toYaml | nindent 4 }}{{ end }}
    {{- end }}
  {{- if not .Values.fleet.enabled }}
  guard-patch.yaml: |
    {{- $upgrader := include "driftgate.upgraders" . | fromJsonArray | first }}
    {{- include "driftgate.guardPatch" (dict "root" . "upgrader" $upgrader) | nindent 4 }}
  {{- end }}
