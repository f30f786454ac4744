{{/*
ballast.copyForShard gives an object as JSON, with a shard's name. The shard's label goes wherever the manager's label is,
which is in every selector. The Services select by the manager's label alone, and so reach all shards.
*/}}
{{- define "ballast.copyForShard" -}}
  {{- $copy := deepCopy .object -}}
  {{- $label := `"control-plane":"capa-controller-manager"` -}}
  {{- with .shard.name -}}
    {{- $_ := set $copy.metadata "name" (printf "%s-%s" $copy.metadata.name .) -}}
    {{- toJson $copy | replace $label (printf `%s,"infrastructure.cluster.x-k8s.io/shard":%q` $label .) -}}
  {{- else -}}
    {{- toJson $copy -}}
  {{- end -}}
{{- end -}}

{{/* ballast.editDeployment puts the values into a shard's Deployment. */}}
{{- define "ballast.editDeployment" -}}
  {{- $values := .values -}}
  {{- $template := .deployment.spec.template -}}
  {{- $pod := $template.spec -}}
  {{- $_ := set .deployment.spec "replicas" (dig "replicas" $values.replicas .shard) -}}
  {{- include "ballast.editContainer" (dict "values" $values "container" (first $pod.containers) "shard" .shard) -}}

  {{- range $key, $value := $values.podLabels -}}
    {{- if hasKey $template.metadata.labels $key -}}
      {{- fail (printf "podLabels.%s: the Deployment selects its Pods by this label. Remove it." $key) -}}
    {{- end -}}
    {{- $_ := set $template.metadata.labels $key $value -}}
  {{- end -}}
  {{- $annotations := $template.metadata.annotations -}}
  {{- $_ := set $annotations "iam.amazonaws.com/role" ($values.credentials.roleARN | default "") -}}
  {{- $_ := mergeOverwrite $annotations ($values.podAnnotations | default dict) -}}
  {{- /* A Pod gets its credentials when it starts, so new ones need new Pods. */ -}}
  {{- if or $values.credentials.file $values.serviceAccount.annotations -}}
    {{- $_ := set $annotations "checksum/credentials" (list $values.credentials.file $values.serviceAccount.annotations | toJson | sha256sum) -}}
  {{- end -}}
  {{- range $pod.volumes -}}
    {{- if and (eq .name "credentials") $values.credentials.existingSecret -}}
      {{- /* With the key named, a Secret that lacks it stops the Pod, which would otherwise go on to the node's role. */ -}}
      {{- $_ := set . "secret" (dict "secretName" $values.credentials.existingSecret "items" (list (dict "key" "credentials" "path" "credentials"))) -}}
    {{- end -}}
  {{- end -}}

  {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" -}}
    {{- with get $values $key -}}
      {{- $_ := set $pod $key . -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $pod "tolerations" (concat $pod.tolerations ($values.tolerations | default list)) -}}
  {{- range $key, $value := $values.affinity -}}
    {{- $_ := set $pod.affinity $key $value -}}
  {{- end -}}
{{- end -}}

{{- define "ballast.editContainer" -}}
  {{- $container := .container -}}
  {{- $_ := set $container "image" (include "ballast.image" (dict "released" $container.image "image" .values.image)) -}}
  {{- with .values.image.pullPolicy -}}
    {{- $_ := set $container "imagePullPolicy" . -}}
  {{- end -}}
  {{- range list .values.resources .shard.resources -}}
    {{- $_ := mergeOverwrite $container.resources (. | default dict | deepCopy) -}}
  {{- end -}}
  {{- range $added := .values.env -}}
    {{- range $container.env -}}
      {{- if eq .name $added.name -}}
        {{- fail (printf "env: %s is already set. Remove it." .name) -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set $container "env" (append $container.env $added) -}}
  {{- end -}}

  {{- $flags := .values.flags | default dict | deepCopy -}}
  {{- range $name, $value := .shard.flags -}}
    {{- $_ := set $flags $name $value -}}
  {{- end -}}
  {{- with .shard.name }}{{ $_ := set $flags "leader-elect-id" (print "controller-leader-elect-capa-" .) }}{{ end -}}
  {{- with .shard.namespace }}{{ $_ := set $flags "namespace" . }}{{ end -}}
  {{- with .shard.watchFilter }}{{ $_ := set $flags "watch-filter" . }}{{ end -}}
  {{- $args := list -}}
  {{- range $container.args -}}
    {{- if hasPrefix "--feature-gates=" . -}}
      {{- $args = append $args (include "ballast.gates" (dict "released" . "gates" $.values.featureGates)) -}}
    {{- else if not (trimPrefix "--" . | splitList "=" | first | hasKey $flags) -}}
      {{- $args = append $args . -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $value := $flags -}}
    {{- /* JSON writes a large number without an exponent. The kubelet would expand $(NAME), and reads $$ as $. */ -}}
    {{- $args = append $args (printf "--%s=%s" $name (kindIs "string" $value | ternary $value (toJson $value) | replace "$" "$$")) -}}
  {{- end -}}
  {{- $_ := set $container "args" $args -}}
{{- end -}}

{{- define "ballast.image" -}}
  {{- $version := regexFind `(:[^:/@]+)?(@.+)?$` .released -}}
  {{- .image.repository | default (trimSuffix $version .released) -}}
  {{- if or .image.tag .image.digest -}}
    {{- with .image.tag }}:{{ . }}{{ end -}}
    {{- with .image.digest }}@{{ . }}{{ end -}}
  {{- else -}}
    {{- $version -}}
  {{- end -}}
{{- end -}}

{{- define "ballast.gates" -}}
  {{- $flag := .released -}}
  {{- $known := regexReplaceAll `--feature-gates=|=\w+` $flag "" | splitList "," -}}
  {{- range $name, $on := .gates -}}
    {{- if not (has $name $known) -}}
      {{- fail (printf "featureGates.%s: there is no such gate. Use one of %s." $name (join ", " $known)) -}}
    {{- end -}}
    {{- $flag = regexReplaceAllLiteral (printf `\b%s=\w+` $name) $flag (printf "%s=%t" $name $on) -}}
  {{- end -}}
  {{- $flag -}}
{{- end -}}
