writer  = "Application Auto Scaling, on a DynamoDB table"
hides   = "Your own edits to the capacity of a table, and of an index that is a resource of its own."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/issues/671",
  "https://github.com/terraform-aws-modules/terraform-aws-dynamodb-table/blob/45c9cb10c2f6/main.tf",
]

ignore "read-capacity" {
  types   = ["aws_dynamodb_table"]
  entries = [read_capacity, write_capacity]
  when    = "set"

  caveat       = "The capacity of an inline index lies in a set, so it still shows in the plan. Only an entry for all of global_secondary_index quiets it, and that hides your own edits to every index."
  caveat_field = "global_secondary_index"
}

ignore "index" {
  types   = ["aws_dynamodb_global_secondary_index"]
  entries = [provisioned_throughput[0].read_capacity_units, provisioned_throughput[0].write_capacity_units]
  when    = "set"
}
