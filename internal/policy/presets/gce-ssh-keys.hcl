writer = "gcloud or the console, when someone logs in to an instance"
hides  = "Every SSH key on the instance, an intruder's included."
proved = true

sources = [
  "https://github.com/GoogleCloudPlatform/cluster-toolkit/pull/316",
]

ignore "ssh-keys" {
  types   = ["google_compute_instance", "google_compute_instance_from_template"]
  entries = [metadata["ssh-keys"]]
}

ignore "project" {
  types  = ["google_compute_project_metadata"]
  caveat = "Keys that are added to the whole project still show in the plan, since they open every instance."
}
