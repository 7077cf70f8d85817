writer = "Rancher, on the objects of a cluster that it manages"
hides  = "These annotations only. Rancher may write others; a pattern on the provider catches them all."

sources = [
  "https://github.com/rancher/rancher/issues/23378",
  "https://github.com/rancher/rancher/issues/25286",
  "https://github.com/loft-sh/vcluster/pull/700",
  "https://github.com/DrFaust92/terraform-kubernetes-ebs-csi-driver/pull/32",
  "https://github.com/hashicorp/terraform-provider-kubernetes/pull/1068",
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/163",
  "https://github.com/wenzel-felix/terraform-hcloud-rke2/issues/26",
]

ignore "publicendpoints" {
  types = [
    "kubernetes_ingress",
    "kubernetes_ingress_v1",
    "kubernetes_service",
    "kubernetes_service_v1",
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
  ]
  entries         = [metadata[0].annotations["field.cattle.io/publicEndpoints"]]
  machine_written = true
}

ignore "namespace" {
  types = ["kubernetes_namespace", "kubernetes_namespace_v1"]
  entries = [
    metadata[0].annotations["cattle.io/status"],
    metadata[0].annotations["lifecycle.cattle.io/create.namespace-auth"],
  ]
  machine_written = true
}

ignore "projectid" {
  types   = ["kubernetes_secret", "kubernetes_secret_v1"]
  entries = [metadata[0].annotations["field.cattle.io/projectId"]]
}
