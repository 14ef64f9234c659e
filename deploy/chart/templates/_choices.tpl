{{/* What the values choose: {kinds, all, rules, standIns}. `rules` has a list for each ClusterRole that follows the kinds. */}}
{{- define "rolecall.chosen" -}}
{{- $chosen := dict "kinds" list "all" true "rules" dict "standIns" list -}}
{{- $families := .Files.Get "generated/kinds.yaml" | fromYamlArray -}}
{{- /* A kind that several stores bring adds the first of them only if none is named. */ -}}
{{- $brought := list -}}
{{- range $family := $families -}}
  {{- if has (first $family.kinds) $.Values.kinds -}}{{- $brought = concat $brought $family.kinds -}}{{- end -}}
{{- end -}}
{{- range $family := $families -}}
  {{- $own := list (first $family.kinds) -}}
  {{- range $family.kinds -}}
    {{- if not (has . (concat $brought $chosen.kinds)) -}}{{- $own = append $own . -}}{{- end -}}
  {{- end -}}
  {{- if include "rolecall.overlap" (list $own $.Values.kinds) -}}
    {{- $_ := set $chosen "kinds" (concat $chosen.kinds $family.kinds | uniq) -}}
    {{- $_ := set $chosen "standIns" (concat $chosen.standIns $family.standIns) -}}
    {{- range $role, $rules := $family.rules -}}
      {{- $_ := set $chosen.rules $role (concat (get $chosen.rules $role | default list) $rules | uniq) -}}
    {{- end -}}
  {{- else -}}
    {{- $_ := set $chosen "all" false -}}
  {{- end -}}
{{- end -}}
{{- toYaml $chosen -}}
{{- end -}}

{{/* What all operators in a cluster share: the chosen kinds' CRDs, the RunLog CRD, and the policy that protects them. */}}
{{- define "rolecall.shared" -}}
{{- $objects := .Files.Get "generated/shared.yaml" | fromYamlArray -}}
{{- range (include "rolecall.chosen" . | fromYaml).kinds -}}
  {{- $objects = append $objects ($.Files.Get (printf "generated/crds/%s.yaml" (lower .)) | fromYaml) -}}
{{- end -}}
{{- toJson $objects -}}
{{- end -}}

{{/* Takes two lists, and gives the first item that is in both, or nothing. */}}
{{- define "rolecall.overlap" -}}
{{- $common := list -}}
{{- range first . -}}
  {{- if has . (last $) }}{{ $common = append $common . }}{{ end -}}
{{- end -}}
{{- first $common | default "" -}}
{{- end -}}

{{/* The operator's image with its full name, moved by the same rule as the roles' default images. */}}
{{- define "rolecall.image" -}}
{{- $registry := .Values.registry | default "" | trimSuffix "/" -}}
{{- $name := .Values.image.repository -}}
{{- if not (and $registry (hasPrefix (print $registry "/") $name)) -}}
  {{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $name -}}
  {{- $path := trimPrefix $host $name -}}
  {{- $host = trimSuffix "/" $host | default "docker.io" -}}
  {{- if and (eq $host "docker.io") (not (contains "/" $path)) }}{{ $path = print "library/" $path }}{{ end -}}
  {{- $name = printf "%s/%s" ($registry | default $host) $path -}}
{{- end -}}
{{- $tag := .Values.image.tag -}}
{{- if kindIs "float64" $tag -}}
  {{- /* YAML reads 1.0 as 1, 0123456 as octal and 12e34 as a power. Only a date or a time is surely as typed. */ -}}
  {{- if or (lt $tag 1e7) (ge $tag 1e14) }}{{ fail "image.tag was read as a number, which may have changed it. Put it in quotes, or use --set-string." }}{{ end -}}
  {{- $tag = int64 $tag -}}
{{- end -}}
{{- $tag = kindIs "invalid" $tag | ternary "" (toString $tag) | default .Chart.AppVersion -}}
{{- $name }}{{ hasPrefix "sha256:" $tag | ternary "@" ":" }}{{ $tag -}}
{{- end -}}
