writer = "A CodeDeploy blue/green deployment"
hides  = "Your own edits to the task definition, to all of load_balancer (a set), and to the target groups and weights of every listener and rule."
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/issues/632",
  "https://github.com/hashicorp/terraform-provider-aws/issues/6802",
]

ignore "ecs-service" {
  types   = ["aws_ecs_service"]
  entries = [task_definition, load_balancer]
}

ignore "target-group-arn" {
  types   = ["aws_lb_listener", "aws_alb_listener"]
  entries = [default_action[*].target_group_arn, default_action[*].forward[0].target_group]
}

ignore "lb-listener-rule-target-group-arn" {
  types   = ["aws_lb_listener_rule", "aws_alb_listener_rule"]
  entries = [action[*].target_group_arn, action[*].forward[0].target_group]
}
