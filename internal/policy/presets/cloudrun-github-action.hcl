writer = "The GitHub action that deploys to Cloud Run"
hides  = "Two revision labels. The evidence is a single report."
opt_in = true
proved = true

sources = [
  "https://github.com/GoogleCloudPlatform/terraform-google-cloud-run/pull/414",
]

ignore "commit-sha" {
  types   = ["google_cloud_run_v2_service", "google_cloud_run_v2_job"]
  entries = [template[0].labels["commit-sha"], template[0].labels["managed-by"]]
}

ignore "first-generation" {
  types   = ["google_cloud_run_service"]
  entries = [template[0].metadata[0].labels["commit-sha"], template[0].metadata[0].labels["managed-by"]]
}
