{{/*
ballast.read gives the objects of a file as JSON, under "items", with clusterctl's variables at their defaults and in the
release's namespace. The file is data and no template, so the braces in CRDs and alerts stay as they are.
*/}}
{{- define "ballast.read" -}}
  {{- $text := .root.Files.Get .file | required "This folder is only the chart's source: install the chart that `make release-manifests` writes." -}}
  {{- $items := list -}}
  {{- range regexReplaceAll `\$\{\w+:=([^}]*)\}` $text "${1}" | splitList "\n---\n" -}}
    {{- $items = append $items (printf "%s\n" . | fromYaml) -}}
  {{- end -}}
  {{- dict "items" $items | toJson | replace "capa-system" .root.Release.Namespace -}}
{{- end -}}

{{/* ballast.write prints an object with the release's labels. */}}
{{- define "ballast.write" -}}
  {{- $labels := dict "app.kubernetes.io/name" .root.Chart.Name "app.kubernetes.io/instance" .root.Release.Name
    "app.kubernetes.io/version" .root.Chart.AppVersion "app.kubernetes.io/managed-by" .root.Release.Service -}}
  {{- $_ := merge .object.metadata (dict "labels" $labels) -}}
  {{- printf "\n---\n%s\n" (toYaml .object) -}}
{{- end -}}
