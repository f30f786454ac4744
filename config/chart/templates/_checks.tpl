{{/* ballast.checkValues refuses what the schema cannot, or could not explain. */}}
{{- define "ballast.checkValues" -}}
  {{- $credentials := .Values.credentials -}}
  {{- if and $credentials.file $credentials.existingSecret -}}
    {{- fail "credentials: file and existingSecret are both set. Remove one." -}}
  {{- end -}}
  {{- if and $credentials.file (not (regexMatch `(?m)^\s*\[.+\]` $credentials.file)) -}}
    {{- fail "credentials.file: it has no profile such as [default]. Give the file's text, and not its path or base64: --set-file credentials.file=PATH." -}}
  {{- end -}}

  {{- include "ballast.checkFlags" (dict "values" .Values "path" "flags" "flags" .Values.flags) -}}
  {{- range $i, $shard := .Values.shards -}}
    {{- include "ballast.checkFlags" (dict "values" $.Values "path" (printf "shards[%d].flags" $i) "flags" .flags) -}}
    {{- if not (or .namespace .watchFilter) -}}
      {{- fail (printf "shards[%d]: it would cover every object. Give it a namespace or a watchFilter." $i) -}}
    {{- end -}}
    {{- range slice $.Values.shards 0 $i -}}
      {{- if eq .name $shard.name -}}
        {{- fail (printf "shards[%d].name: two shards are named %s. Rename one." $i .name) -}}
      {{- end -}}
      {{- $apart := false -}}
      {{- $other := . -}}
      {{- range list "namespace" "watchFilter" -}}
        {{- $apart = or $apart (and (get $shard .) (get $other .) (ne (get $shard .) (get $other .))) -}}
      {{- end -}}
      {{- if not $apart -}}
        {{- fail (printf "shards[%d]: %s and %s could both act on one cluster. Give them different namespaces, or different watchFilters." $i .name $shard.name) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- define "ballast.checkFlags" -}}
  {{- $refused := dict "feature-gates" "use featureGates" "leader-elect" "without the lease, two Pods would act at once in every upgrade" -}}
  {{- range list "health-addr" "webhook-port" "webhook-cert-dir" -}}
    {{- $_ := set $refused . "the Deployment depends on its default" -}}
  {{- end -}}
  {{- if .values.shards -}}
    {{- range list "namespace" "watch-filter" "leader-elect-id" -}}
      {{- $_ := set $refused . "it follows from each shard's name, namespace and watchFilter" -}}
    {{- end -}}
  {{- end -}}
  {{- if and .values.monitoring.enabled .values.monitoring.serviceMonitor -}}
    {{- range list "diagnostics-address" "insecure-diagnostics" -}}
      {{- $_ := set $refused . "the ServiceMonitor depends on its default" -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $_ := .flags -}}
    {{- if not (regexMatch `^[a-z][a-z0-9-]*$` $name) -}}
      {{- fail (printf "%s.%s: write only the flag's name, with no dashes before it, as in {sync-period: 5m}." $.path $name) -}}
    {{- end -}}
    {{- with get $refused $name -}}
      {{- fail (printf "%s.%s: remove it: %s." $.path $name .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* ballast.checkInstalled refuses what would harm the installation that is there. It sees none in `helm template`. */}}
{{- define "ballast.checkInstalled" -}}
  {{- $credentials := .Values.credentials -}}
  {{- $namespace := .Release.Namespace -}}
  {{- $owner := "meta.helm.sh/release-name" -}}

  {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "awsclusters.infrastructure.cluster.x-k8s.io" -}}
  {{- if and $crd (not (dig "metadata" "labels" "cluster.x-k8s.io/v1beta2" "" $crd)) -}}
    {{- fail "CAPA's CRDs are installed. Run `ballast takeover` first." -}}
  {{- end -}}

  {{- $name := "capa-manager-bootstrap-credentials" -}}
  {{- $secret := lookup "v1" "Secret" $namespace $name -}}
  {{- if dig "metadata" "annotations" $owner "" $secret | eq .Release.Name -}}
    {{- if eq ($credentials.existingSecret | default "") $name -}}
      {{- fail (printf "credentials.existingSecret: %s is this release's own, so Helm would delete it. Copy it to another name." $name) -}}
    {{- end -}}
  {{- else if and (dig "data" "credentials" "" $secret | b64dec | trim) (not $credentials.file) (not $credentials.existingSecret) -}}
    {{- fail (printf "credentials: the Secret %s has credentials, which would be erased. Set credentials.existingSecret to its name, or delete it." $name) -}}
  {{- end -}}

  {{- $account := lookup "v1" "ServiceAccount" $namespace "capa-controller-manager" | dig "metadata" "annotations" dict -}}
  {{- $key := "eks.amazonaws.com/role-arn" -}}
  {{- if and (get $account $key) (ne (get $account $owner) .Release.Name) (not $credentials.roleARN) (not (hasKey (.Values.serviceAccount.annotations | default dict) $key)) -}}
    {{- fail (printf "credentials.roleARN: the ServiceAccount has a role, which would be erased. Set it to %s." (get $account $key)) -}}
  {{- end -}}

  {{- /* Managers with different leases do not wait for each other, so none may start while one runs whose share it may get. */ -}}
  {{- $shares := dict -}}
  {{- range (lookup "apps/v1" "Deployment" $namespace "").items -}}
    {{- if dig "metadata" "labels" "cluster.x-k8s.io/provider" "" . | eq "infrastructure-aws" -}}
      {{- if or .spec.replicas (dig "status" "replicas" 0 .) -}}
        {{- $args := (first .spec.template.spec.containers).args | join " " -}}
        {{- $_ := set $shares .metadata.name (regexFindAll `--(namespace|watch-filter)=\S+` $args -1 | sortAlpha | join " ") -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $kept := list -}}
  {{- $starting := false -}}
  {{- range .Values.shards | default (list dict) -}}
    {{- $name := list "capa-controller-manager" .name | compact | join "-" -}}
    {{- $share := list (and .namespace (print "--namespace=" .namespace)) (and .watchFilter (print "--watch-filter=" .watchFilter)) | compact | join " " -}}
    {{- if and (hasKey $shares $name) (or (not .name) (eq (get $shares $name) $share)) -}}
      {{- $kept = append $kept $name -}}
    {{- else if dig "replicas" $.Values.replicas . -}}
      {{- $starting = true -}}
    {{- end -}}
  {{- end -}}
  {{- range keys $shares | sortAlpha -}}
    {{- if and $starting (not (has . $kept)) -}}
      {{- fail (printf "shards: the Deployment %s still runs, and could act on a cluster together with its successor. Scale it to 0 first, and wait until its Pods are gone." .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
