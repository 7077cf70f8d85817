writer = "GKE Autopilot's admission controller"
hides  = "Two annotations. Autopilot's changes to resources, tolerations and security contexts still show, since ignoring them would hide real edits."

sources = [
  "https://github.com/terraform-google-modules/terraform-docs-samples/blob/77df39c25f61/gke/autopilot/iap/main.tf",
]

ignore "resource-adjustment" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
  ]
  entries = [
    metadata[0].annotations["autopilot.gke.io/resource-adjustment"],
    metadata[0].annotations["autopilot.gke.io/warden-version"],
  ]
  machine_written = true
}
