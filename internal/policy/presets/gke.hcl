writer = "GKE Autopilot and the network endpoint group controller, on any object"
hides  = "Matching top-level annotations that the configuration does not set, on every resource of the provider. It edits provider blocks."

sources = [
  "https://github.com/terraform-google-modules/terraform-docs-samples/blob/77df39c25f61/gke/autopilot/iap/main.tf",
  "https://github.com/hashicorp/terraform-provider-kubernetes/issues/445",
]

ignore "patterns" {
  on_provider = true
  entries = [
    metadata[0].annotations["autopilot.gke.io/*"],
    metadata[0].annotations["cloud.google.com/neg"],
    metadata[0].annotations["cloud.google.com/neg-status"],
  ]
}
