writer = "A pipeline that deploys a new task definition revision"
hides  = "Task definitions made by Terraform, which no longer reach the service."

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-ecs/blob/8d25f4e99894/modules/service/main.tf",
  "https://github.com/hashicorp/terraform-provider-aws/issues/632",
]

ignore "task-definition" {
  types   = ["aws_ecs_service"]
  entries = [task_definition]
}
