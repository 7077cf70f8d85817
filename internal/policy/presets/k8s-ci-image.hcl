writer  = "A pipeline that deploys with kubectl set image"
hides   = "Your own edits to every container's image. The entries are positions, so they move when containers are reordered."
routine = true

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
  ]
  entries = [spec[0].template[0].spec[0].container[*].image]
}
