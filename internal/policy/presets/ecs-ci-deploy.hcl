writer = "A pipeline that deploys a new task definition revision"
hides  = "Task definitions made by Terraform, which no longer reach the service."
proved = true

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-ecs/blob/8d25f4e99894/modules/service/main.tf",
  "https://github.com/hashicorp/terraform-provider-aws/issues/632",
]

ignore "task-definition" {
  types   = ["aws_ecs_service"]
  entries = [task_definition]
}

ignore "track-latest" {
  types        = ["aws_ecs_task_definition"]
  caveat       = "With track_latest, the pipeline's revision shows as a change to container_definitions. That is one JSON text, so no entry can name the image alone."
  caveat_field = "track_latest"
}
