writer = "Argo CD's resource tracking, by annotation in version 3 and by label in version 2"
hides  = "The tracking annotation, and the instance label where the configuration does not set it."
opt_in = true

sources = [
  "https://argo-cd.readthedocs.io/en/release-3.3/user-guide/resource_tracking/",
  "https://argo-cd.readthedocs.io/en/release-2.9/user-guide/resource_tracking/",
]

ignore "tracking-id" {
  types           = ["kubernetes_*"]
  except          = ["kubernetes_manifest"]
  entries         = [metadata[0].annotations["argocd.argoproj.io/tracking-id"]]
  machine_written = true
}

ignore "instance" {
  types   = ["kubernetes_*"]
  except  = ["kubernetes_manifest"]
  entries = [metadata[0].labels["app.kubernetes.io/instance"]]
  when    = "unset"
}
