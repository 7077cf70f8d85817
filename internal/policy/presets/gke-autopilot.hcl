writer = "GKE Autopilot's admission controller"
hides  = "Two annotations."

sources = [
  "https://github.com/terraform-google-modules/terraform-docs-samples/blob/77df39c25f61/gke/autopilot/iap/main.tf",
]

ignore "resource-adjustment" {
  types = [
    "kubernetes_deployment",
    "kubernetes_deployment_v1",
    "kubernetes_stateful_set",
    "kubernetes_stateful_set_v1",
    "kubernetes_daemonset",
    "kubernetes_daemon_set_v1",
    "kubernetes_job",
    "kubernetes_job_v1",
    "kubernetes_cron_job",
    "kubernetes_cron_job_v1",
    "kubernetes_pod",
    "kubernetes_pod_v1",
  ]
  entries = [
    metadata[0].annotations["autopilot.gke.io/resource-adjustment"],
    metadata[0].annotations["autopilot.gke.io/warden-version"],
  ]
  machine_written = true

  caveat = "Autopilot's changes to resources, tolerations and security contexts still show, since ignoring them would hide real edits."
}
