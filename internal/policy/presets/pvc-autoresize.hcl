writer = "A controller that grows volume claims"
hides  = "Your own edits to the requested size. The evidence is a single repository."
opt_in = true

sources = [
  "https://github.com/ViktorBarzin/infra/blob/0cd4afb66847/stacks/actualbudget/factory/main.tf",
]

ignore "storage" {
  types   = ["kubernetes_persistent_volume_claim", "kubernetes_persistent_volume_claim_v1"]
  entries = [spec[0].resources[0].requests["storage"]]
}
