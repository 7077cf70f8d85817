writer  = "A pipeline that deploys with kubectl set image"
hides   = "Your own edits to every container's image. The entries are positions, so they move when containers are reordered."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/1129",
]

ignore "image" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
    "kubernetes_replication_controller",
    "kubernetes_replication_controller_v1",
  ]
  entries = [spec[0].template[0].spec[0].container[*].image]

  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "spec.template.spec.init_container"
}

ignore "cron-job" {
  types        = ["kubernetes_cron_job", "kubernetes_cron_job_v1"]
  entries      = [spec[0].job_template[0].spec[0].template[0].spec[0].container[*].image]
  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "spec.job_template.spec.template.spec.init_container"
}

ignore "pod" {
  types        = ["kubernetes_pod", "kubernetes_pod_v1"]
  entries      = [spec[0].container[*].image]
  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "spec.init_container"
}
