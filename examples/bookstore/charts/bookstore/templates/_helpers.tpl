{{- define "labels" -}}
{app.kubernetes.io/name: bookstore, app.kubernetes.io/instance: {{ .root.Release.Name | quote }}, app.kubernetes.io/component: {{ .part }}}
{{- end }}
{{- define "unprivileged" -}}
{runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
{{- end }}
