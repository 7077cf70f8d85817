writer  = "Application Auto Scaling, on a DynamoDB table"
hides   = "Your own edits to the table's capacity. An index's capacity lies in a set and is not covered."
routine = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/issues/671",
  "https://github.com/terraform-aws-modules/terraform-aws-dynamodb-table/blob/45c9cb10c2f6/main.tf",
]

ignore "read-capacity" {
  types   = ["aws_dynamodb_table"]
  entries = [read_capacity, write_capacity]
  when    = "set"
}
