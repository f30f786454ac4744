{{- $monitoring := .Values.monitoring -}}
{{- if $monitoring.enabled -}}
  {{- $switches := dict "PrometheusRule" "prometheusRule" "ConfigMap" "dashboard" -}}
  {{- range (include "ballast.read" (dict "root" . "file" "files/monitoring.yaml") | fromJson).items -}}
    {{- /* All other kinds are the ServiceMonitor and what it scrapes with. */ -}}
    {{- if get $monitoring (get $switches .kind | default "serviceMonitor") -}}
      {{- $_ := mergeOverwrite .metadata.labels ($monitoring.labels | default dict) -}}
      {{- include "ballast.write" (dict "root" $ "object" .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
