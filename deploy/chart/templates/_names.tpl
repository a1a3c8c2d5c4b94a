{{/* A CronJob's name has at most 52 characters. */}}
{{- define "driftgate.name" -}}
{{- $name := ternary .Release.Name (printf "%s-driftgate" .Release.Name) (contains "driftgate" .Release.Name) -}}
{{- if gt (len $name) 52 -}}
  {{- $name = printf "%s-%s" (trunc 43 $name | trimAll "-.") (sha256sum $name | trunc 8) -}}
{{- end -}}
{{ $name }}
{{- end }}

{{/* With a dot, because driftgate-RELEASE is the state of a release. */}}
{{- define "driftgate.configName" -}}
{{ include "driftgate.name" . }}.config
{{- end }}

{{/* For roles, which may stand beside those of an install in another namespace. */}}
{{- define "driftgate.rolePrefix" -}}
{{ include "driftgate.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{/* Never the component auto-upgrade, which marks an upgrader. */}}
{{- define "driftgate.labels" -}}
app.kubernetes.io/name: driftgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: gate
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes root, name and, unless the object is cluster-scoped, namespace. */}}
{{- define "driftgate.metadata" -}}
metadata:
  name: {{ .name | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "driftgate.labels" .root | nindent 4 }}
{{- end }}

{{- define "driftgate.image" -}}
{{- $image := .Values.image -}}
{{- with $image.registry | default (.Values.global).imageRegistry }}{{ trimSuffix "/" . }}/{{ end -}}
{{ $image.repository }}{{ with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}

{{- define "driftgate.hasOwnAccount" -}}
{{ if or .Values.fleet.enabled (eq .Values.identity "own") }}true{{ end }}
{{- end }}
