---
# A patch for Argo CD's own ConfigMap: kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/health.yaml
data:
  resource.customizations: |
    rolecall.dev/*:
      health.lua: |
        local status, found = obj.status or {}, {}
        for _, condition in ipairs(status.conditions or {}) do
          if condition.status == "True" then found[condition.type] = condition end
        end
        if found.Paused then return {status = "Suspended", message = found.Paused.message} end
        if status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "The operator has not run for this spec yet"}
        end
        if found.Stalled then return {status = "Degraded", message = found.Stalled.message} end
        if found.Ready then return {status = "Healthy", message = found.Ready.message} end
        local working = found.Reconciling or {}
        return {status = working.reason == "WaitingForWindow" and "Suspended" or "Progressing", message = working.message}
