{{- $upgraders := include "driftgate.upgraders" . | fromJsonArray }}
{{- $own := dict "namespace" .Release.Namespace "serviceAccount" (include "driftgate.name" .) }}

{{- /* Every request about a release is made as its upgrader, in each identity, so the Role binds that account. */}}
{{- range $upgraders }}
  {{- $rules := include "driftgate.rules.switch" . }}
  {{- $releaseRules := print (include "driftgate.rules.state" .) "\n" (include "driftgate.rules.neighbours" .) }}
  {{- /* After --reuse-values from a chart without this value, the whole key is absent. */}}
  {{- if ($.Values.podDryRun).enabled }}
    {{- $releaseRules = print $releaseRules "\n" (include "driftgate.rules.podDryRun" .) }}
  {{- end }}
  {{- if eq .releaseNamespace .namespace }}
    {{- $rules = print $rules "\n" $releaseRules }}
  {{- else }}
    {{- include "driftgate.grant" (dict "root" $ "namespace" .releaseNamespace "accounts" (list .)
        "rules" $releaseRules "name" (print "state:" .namespace ":" .cronJob)) }}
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
