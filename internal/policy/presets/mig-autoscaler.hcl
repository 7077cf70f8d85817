writer  = "An autoscaler, on a managed instance group"
hides   = "Your own edits to the target size."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-google/blob/e03b7622a26c/website/docs/r/compute_instance_group_manager.html.markdown",
  "https://github.com/hashicorp/terraform-provider-google/blob/e03b7622a26c/website/docs/r/compute_region_instance_group_manager.html.markdown",
]

ignore "target-size" {
  types = [
    "google_compute_instance_group_manager",
    "google_compute_region_instance_group_manager",
  ]
  entries = [target_size]
  when    = "set"
}
