writer  = "gcloud run deploy, or a CI action that wraps it"
hides   = "Your own edits to every container's image, and the record of the last client."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-google/issues/13410",
  "https://github.com/hashicorp/terraform-provider-google/issues/17218",
  "https://github.com/GoogleCloudPlatform/terraform-google-cloud-run/pull/414",
]

ignore "cloud-run-v2-service" {
  types   = ["google_cloud_run_v2_service"]
  entries = [client, client_version, template[0].containers[*].image]

  caveat = "A deployment may name its revision, which then still shows in the plan. An entry for the name would break your own next change, since a revision name cannot be used twice."
}

ignore "cloud-run-v2-job" {
  types   = ["google_cloud_run_v2_job"]
  entries = [client, client_version, template[0].template[0].containers[*].image]
}

ignore "cloud-run-v2-worker-pool" {
  types   = ["google_cloud_run_v2_worker_pool"]
  entries = [client, client_version, template[0].containers[*].image]
  caveat  = "A deployment may name its revision, which then still shows in the plan. An entry for the name would break your own next change, since a revision name cannot be used twice."
}
