writer  = "The cluster autoscaler, on an AKS node pool"
hides   = "Your own edits to the node count."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/kubernetes_cluster.html.markdown",
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/kubernetes_cluster_node_pool.html.markdown",
]

ignore "node-count" {
  types   = ["azurerm_kubernetes_cluster"]
  entries = [default_node_pool[0].node_count]
  when    = "set"
}

ignore "kubernetes-cluster-node-pool-node-count" {
  types   = ["azurerm_kubernetes_cluster_node_pool"]
  entries = [node_count]
  when    = "set"
}
