writer  = "Keel, when it rolls out a new image"
hides   = "Your own edits to every container's image, and two annotations. The keys that configure Keel stay tracked."
routine = true

sources = [
  "https://github.com/keel-hq/keel/blob/6ac9dc5cfec1/provider/kubernetes/updates.go",
  "https://github.com/keel-hq/keel/blob/6ac9dc5cfec1/provider/kubernetes/kubernetes.go",
  "https://github.com/keel-hq/keel/blob/00757f0f5c5c/internal/k8s/resource.go",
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

  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "spec.template.spec.init_container"
}

ignore "cron-job-update-time" {
  types = ["kubernetes_cron_job", "kubernetes_cron_job_v1"]
  entries = [
    spec[0].job_template[0].metadata[0].annotations["keel.sh/update-time"],
    metadata[0].annotations["keel.sh/digest"],
  ]
  machine_written = true
}

ignore "cron-job-image" {
  types        = ["kubernetes_cron_job", "kubernetes_cron_job_v1"]
  entries      = [spec[0].job_template[0].spec[0].template[0].spec[0].container[*].image]
  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "spec.job_template.spec.template.spec.init_container"
}
