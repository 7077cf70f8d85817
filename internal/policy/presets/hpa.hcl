writer  = "A HorizontalPodAutoscaler, or kubectl scale"
hides   = "Your own edits to replicas. Where nothing needs a starting count, deleting the argument is simpler."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/584",
  "https://github.com/hashicorp/terraform-provider-kubernetes/pull/1058",
]

ignore "replicas" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_replication_controller",
    "kubernetes_replication_controller_v1",
  ]
  entries = [spec[0].replicas]
  when    = "set"
}
