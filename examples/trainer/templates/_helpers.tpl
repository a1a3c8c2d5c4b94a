{{- define "trainer.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "trainer.upgrader" -}}
{{ .Release.Name }}-auto-upgrade
{{- end }}

{{- define "trainer.upgraderMetadata" -}}
name: {{ include "trainer.upgrader" . }}
labels:
  {{- include "trainer.labels" . | nindent 2 }}
  app.kubernetes.io/component: auto-upgrade
{{- end }}
