writer  = "kubectl rollout restart, which puts a timestamp on the pod template"
hides   = "That one annotation. Terraform keeps tracking the others, such as a checksum."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-kubernetes/blob/3a33fb6cc605/docs/index.md",
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/2411",
]

ignore "restartedat" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
  ]
  entries         = [spec[0].template[0].metadata[0].annotations["kubectl.kubernetes.io/restartedAt"]]
  machine_written = true
}
