{{- $upgraders := include "driftgate.upgraders" . | fromJsonArray }}
{{- $own := dict "namespace" .Release.Namespace "serviceAccount" (include "driftgate.name" .) }}

{{- /* Every request about a release is made as its upgrader, in each identity, so the Role binds that account. */}}
{{- range $upgraders }}
  {{- $rules := include "driftgate.rules.switch" . }}
  {{- $state := include "driftgate.rules.state" . }}
  {{- if eq .releaseNamespace .namespace }}
    {{- $rules = print $rules "\n" $state }}
  {{- else }}
    {{- include "driftgate.grant" (dict "root" $ "namespace" .releaseNamespace "accounts" (list .) "rules" $state
        "name" (print "state:" .namespace ":" .cronJob)) }}
  {{- end }}
  {{- include "driftgate.grant" (dict "root" $ "namespace" .namespace "accounts" (list .) "rules" $rules
      "name" (print "gate:" .cronJob)) }}
  {{- if include "driftgate.hasOwnAccount" $ }}
    {{- include "driftgate.grant" (dict "root" $ "namespace" .namespace "accounts" (list $own)
        "name" (print "impersonate:" .cronJob) "rules" (include "driftgate.rules.impersonate" .)) }}
  {{- end }}
{{- end }}

{{- if .Values.fleet.enabled }}
  {{- include "driftgate.grant" (dict "root" . "name" "fleet" "accounts" (list $own)
      "rules" (include "driftgate.rules.fleet" .)) }}
{{- end }}

{{- if .Values.clusterReader.enabled }}
  {{- include "driftgate.grant" (dict "root" . "name" "reader" "accounts" $upgraders
      "rules" (include "driftgate.rules.reader" .)) }}
{{- end }}
