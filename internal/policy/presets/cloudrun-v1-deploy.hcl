writer  = "gcloud run deploy, on the first-generation resource"
hides   = "Your own edits to every container's image, and three client annotations."
routine = true

sources = [
  "https://github.com/google/exposure-notifications-server/blob/2041f77a0bda/terraform/service_mirror.tf",
]

ignore "user-image" {
  types = ["google_cloud_run_service"]
  entries = [
    template[0].metadata[0].annotations["client.knative.dev/user-image"],
    template[0].metadata[0].annotations["run.googleapis.com/client-name"],
    template[0].metadata[0].annotations["run.googleapis.com/client-version"],
    template[0].spec[0].containers[*].image,
  ]
}
