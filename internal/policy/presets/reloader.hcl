writer  = "Stakater Reloader with the annotations strategy"
hides   = "That one annotation."
routine = true

sources = [
  "https://github.com/stakater/Reloader/blob/655a2b3814ba/README.md",
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/2390",
]

ignore "last-reloaded-from" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
  ]
  entries         = [spec[0].template[0].metadata[0].annotations["reloader.stakater.com/last-reloaded-from"]]
  machine_written = true

  caveat = "Reloader's default strategy adds an environment variable instead, which no entry can name."
}
