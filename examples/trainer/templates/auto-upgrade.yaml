apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "trainer.upgraderMetadata" . | nindent 2 }}
data:
  upgrade.sh: |
    {{- .Files.Get "files/upgrade.sh" | trim | nindent 4 }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "trainer.upgraderMetadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.autoUpgrade.schedule | quote }}
  suspend: {{ .Values.autoUpgrade.suspend }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: {{ include "trainer.upgrader" . }}
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: upgrade
              image: {{ .Values.autoUpgrade.image.repository }}:{{ .Values.autoUpgrade.image.tag }}
              command: [/bin/sh, /scripts/upgrade.sh]
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              env:
                - name: HOME
                  value: /tmp
                - name: RELEASE_NAME
                  value: {{ .Release.Name | quote }}
                - name: RELEASE_NAMESPACE
                  value: {{ .Release.Namespace | quote }}
                - name: REPO_URL
                  value: {{ required "set autoUpgrade.repoUrl" .Values.autoUpgrade.repoUrl | quote }}
                - name: CHART_NAME
                  value: {{ .Chart.Name | quote }}
              volumeMounts:
                - name: scripts
                  mountPath: /scripts
                  readOnly: true
                - name: tmp
                  mountPath: /tmp
          volumes:
            - name: tmp
              emptyDir: {}
            - name: scripts
              configMap:
                name: {{ include "trainer.upgrader" . }}
