writer = "GKE, which lists a Service's network endpoint groups on it"
hides  = "The status annotation, and the neg annotation where the configuration does not set it."

sources = [
  "https://github.com/terraform-google-modules/terraform-docs-samples/blob/77df39c25f61/gke/autopilot/iap/main.tf",
  "https://github.com/GoogleCloudPlatform/gke-autoneg-controller/pull/121",
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/445",
]

ignore "neg-status" {
  types           = ["kubernetes_service", "kubernetes_service_v1"]
  entries         = [metadata[0].annotations["cloud.google.com/neg-status"]]
  machine_written = true
}

ignore "neg" {
  types   = ["kubernetes_service", "kubernetes_service_v1"]
  entries = [metadata[0].annotations["cloud.google.com/neg"]]
  when    = "unset"
}
