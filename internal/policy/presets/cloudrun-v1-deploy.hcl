writer  = "gcloud run deploy, on the first-generation resource"
hides   = "Your own edits to every container's image, and the client's three annotations and one label."
routine = true
proved  = true

sources = [
  "https://github.com/google/exposure-notifications-server/blob/2041f77a0bda/terraform/service_mirror.tf",
  "https://github.com/GoogleCloudPlatform/terraform-google-cloud-run/issues/169",
]

ignore "user-image" {
  types = ["google_cloud_run_service"]
  entries = [
    template[0].metadata[0].annotations["client.knative.dev/user-image"],
    template[0].metadata[0].annotations["run.googleapis.com/client-name"],
    template[0].metadata[0].annotations["run.googleapis.com/client-version"],
    template[0].metadata[0].labels["client.knative.dev/nonce"],
    template[0].spec[0].containers[*].image,
  ]

  caveat       = "A deployment may name its revision, which then still shows in the plan. An entry for the name would break your own next change, since a revision name cannot be used twice."
  caveat_field = "template.metadata.name"
}
