{{- if include "driftgate.hasOwnAccount" . -}}
apiVersion: v1
kind: ServiceAccount
{{ include "driftgate.metadata" (dict "root" . "name" (include "driftgate.name" .) "namespace" .Release.Namespace) }}
automountServiceAccountToken: false
{{- end }}
