writer  = "The cluster autoscaler, on an EKS managed node group"
hides   = "Your own edits to the desired size."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/blob/07e0d0b940f5/website/docs/r/eks_node_group.html.markdown",
]

ignore "desired-size" {
  types   = ["aws_eks_node_group"]
  entries = [scaling_config[0].desired_size]
}
