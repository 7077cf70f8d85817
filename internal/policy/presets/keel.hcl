writer  = "Keel, when it rolls out a new image"
hides   = "Your own edits to every container's image, and two annotations. The keys that configure Keel stay tracked."
routine = true

sources = [
  "https://github.com/keel-hq/keel/blob/6ac9dc5cfec1/provider/kubernetes/updates.go",
  "https://github.com/keel-hq/keel/blob/6ac9dc5cfec1/provider/kubernetes/kubernetes.go",
]

ignore "update-time" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
  ]
  entries = [
    spec[0].template[0].metadata[0].annotations["keel.sh/update-time"],
    metadata[0].annotations["keel.sh/digest"],
  ]
  machine_written = true
}

ignore "image" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
  ]
  entries = [spec[0].template[0].spec[0].container[*].image]
}
