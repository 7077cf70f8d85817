writer  = "Application Auto Scaling, on an ECS service"
hides   = "Your own edits to the task count."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform/issues/10308",
  "https://github.com/terraform-aws-modules/terraform-aws-ecs/blob/8d25f4e99894/modules/service/main.tf",
]

ignore "desired-count" {
  types   = ["aws_ecs_service"]
  entries = [desired_count]
}
