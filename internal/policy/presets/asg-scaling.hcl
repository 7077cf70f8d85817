writer  = "A scaling policy or the cluster autoscaler, on an Auto Scaling group"
hides   = "Your own edits to the desired capacity."
routine = true
proved  = true

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/38",
]

ignore "desired-capacity" {
  types   = ["aws_autoscaling_group"]
  entries = [desired_capacity]
  when    = "set"
}
