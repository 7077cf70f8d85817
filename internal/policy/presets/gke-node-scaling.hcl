writer  = "The autoscaler or a manual resize, on a GKE node pool"
hides   = "Your own edits to the node counts. Without the entry, a changed initial count replaces the pool."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-google/blob/e03b7622a26c/website/docs/r/container_node_pool.html.markdown",
]

ignore "node-count" {
  types   = ["google_container_node_pool"]
  entries = [node_count, initial_node_count]
  when    = "set"
}

ignore "inline-pools" {
  types   = ["google_container_cluster"]
  entries = [node_pool[*].node_count, node_pool[*].initial_node_count]
  when    = "set"
}
