writer = "gcloud or the console, when someone logs in to an instance"
hides  = "Every SSH key on the instance, an intruder's included."

sources = [
  "https://github.com/GoogleCloudPlatform/cluster-toolkit/pull/316",
]

ignore "ssh-keys" {
  types   = ["google_compute_instance"]
  entries = [metadata["ssh-keys"]]
}
