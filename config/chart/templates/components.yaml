{{- include "ballast.checkValues" . -}}
{{- include "ballast.checkInstalled" . -}}
{{- $credentials := .Values.credentials -}}
{{- range $object := (include "ballast.read" (dict "root" . "file" "files/components.yaml") | fromJson).items -}}
  {{- $objects := list $object -}}

  {{- if eq .kind "Namespace" -}}
    {{- /* It has the Secrets of static identities, and the release's own record, so the release must not own it. */ -}}
    {{- $objects = list -}}

  {{- else if eq .kind "CustomResourceDefinition" -}}
    {{- /* clusterctl moves only the kinds that have this label. */ -}}
    {{- $_ := set .metadata.labels "clusterctl.cluster.x-k8s.io" "" -}}

  {{- else if eq .kind "ServiceAccount" -}}
    {{- $_ := set .metadata.annotations "eks.amazonaws.com/role-arn" ($credentials.roleARN | default "") -}}
    {{- $_ := mergeOverwrite .metadata.annotations ($.Values.serviceAccount.annotations | default dict) -}}

  {{- else if eq .kind "Secret" -}}
    {{- $_ := set .data "credentials" ($credentials.file | default "" | b64enc) -}}
    {{- if $credentials.existingSecret -}}
      {{- $objects = list -}}
    {{- end -}}

  {{- else if has .kind (list "Deployment" "PodDisruptionBudget") -}}
    {{- $objects = list -}}
    {{- range $shard := $.Values.shards | default (list dict) -}}
      {{- $copy := include "ballast.copyForShard" (dict "object" $object "shard" $shard) | fromJson -}}
      {{- if eq $copy.kind "Deployment" -}}
        {{- include "ballast.editDeployment" (dict "values" $.Values "deployment" $copy "shard" $shard) -}}
      {{- end -}}
      {{- $objects = append $objects $copy -}}
    {{- end -}}
  {{- end -}}

  {{- range $objects -}}
    {{- include "ballast.write" (dict "root" $ "object" .) -}}
  {{- end -}}
{{- end -}}
