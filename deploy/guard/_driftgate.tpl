{{/*
The driftgate guard, for chart authors: it fails the upgrader's Job before an upgrade that would do harm.
Copy this file into templates/, and add to the pod of the upgrader:

  {{- $guard := dict "image" "registry.example.com/driftgate:VERSION" "cronJob" "NAME-OF-THIS-CRONJOB" }}
  initContainers:
    {{- include "driftgate.guard.container" $guard | nindent 12 }}
  volumes:
    {{- include "driftgate.guard.volumes" $guard | nindent 12 }}

Two more keys are optional:

  policyConfigMap   a ConfigMap with the key policy.yaml. Where driftgate's own chart is installed as well, name
                    its driftgate.config, so that both judge alike. Without it, the built-in policy applies,
                    and whatever the policy that a CronJob of driftgate has stored holds is held too.
  env               more variables, such as HTTPS_PROXY or DRIFTGATE_REPO_PASSWORD.

The upgrader's account needs `get` on its CronJob and on the ConfigMap driftgate-RELEASE, and should have `list` on Jobs.
*/}}
{{- define "driftgate.guard.container" -}}
- name: driftgate-guard
  image: {{ required "the driftgate guard needs an image" .image | quote }}
  command: [driftgate]
  args:
    - --plan
    - --guard
    - --cronjob={{ required "the driftgate guard needs the name of its cronJob" .cronJob }}
    {{- if .policyConfigMap }}
    - --policy=/etc/driftgate/config/policy.yaml
    {{- end }}
  env:
    - name: DRIFTGATE_OWN_JOB
      valueFrom: {fieldRef: {fieldPath: "metadata.labels['job-name']"}}
    - {name: HOME, value: /tmp}
    - {name: TMPDIR, value: /tmp}
    {{- with .env }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  terminationMessagePolicy: FallbackToLogsOnError
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {cpu: "1", memory: 512Mi}
  volumeMounts:
    - {name: driftgate-tmp, mountPath: /tmp}
    {{- if .policyConfigMap }}
    - {name: driftgate-config, mountPath: /etc/driftgate/config, readOnly: true}
    {{- end }}
{{- end }}

{{- define "driftgate.guard.volumes" -}}
- name: driftgate-tmp
  emptyDir: {sizeLimit: 1Gi}
{{- with .policyConfigMap }}
- name: driftgate-config
  configMap: {name: {{ quote . }}, optional: true}
{{- end }}
{{- end }}
