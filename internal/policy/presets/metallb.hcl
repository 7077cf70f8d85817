writer = "MetalLB, which records the address pool that it used"
hides  = "That one annotation, under its present and its older name. The evidence is a single repository."
opt_in = true

sources = [
  "https://github.com/ViktorBarzin/infra/blob/0cd4afb66847/stacks/android-emulator/main.tf",
]

ignore "ip-allocated-from-pool" {
  types = ["kubernetes_service", "kubernetes_service_v1"]
  entries = [
    metadata[0].annotations["metallb.io/ip-allocated-from-pool"],
    metadata[0].annotations["metallb.universe.tf/ip-allocated-from-pool"],
  ]
  machine_written = true
}
