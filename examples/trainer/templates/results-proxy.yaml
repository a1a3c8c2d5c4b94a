apiVersion: v1
kind: Secret
metadata:
  name: results-proxy
  labels:
    {{- include "trainer.labels" . | nindent 4 }}
data:
  {{- $installed := lookup "v1" "Secret" .Release.Namespace "results-proxy" | dig "data" "token" "" | b64dec }}
  token: {{ coalesce .Values.resultsProxy.token $installed (randAlphaNum 32) | b64enc | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: results-proxy
  labels:
    {{- include "trainer.labels" . | nindent 4 }}
spec:
  selector:
    app: results-proxy
  ports:
    - name: http
      port: 8888
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: results-proxy
  labels:
    {{- include "trainer.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.resultsProxy.replicas }}
  selector:
    matchLabels:
      app: results-proxy
  template:
    metadata:
      labels:
        app: results-proxy
    spec:
      automountServiceAccountToken: false
      containers:
        - name: proxy
          image: {{ .Values.resultsProxy.image.repository }}:{{ .Values.resultsProxy.image.tag }}
          ports:
            - name: http
              containerPort: 8888
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef:
                  name: results-proxy
                  key: token
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              memory: 128Mi
