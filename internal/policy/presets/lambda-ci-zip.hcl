writer = "A pipeline that uploads Lambda code and moves an alias"
hides  = "Code and alias versions deployed by Terraform."
proved = true

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-lambda/issues/131",
  "https://github.com/cloudposse/terraform-aws-lambda-function/pull/32",
  "https://github.com/terraform-aws-modules/terraform-aws-lambda/blob/23d00f7daef4/modules/alias/main.tf",
]

ignore "lambda-function" {
  types   = ["aws_lambda_function"]
  entries = [source_code_hash, filename, s3_bucket, s3_key, s3_object_version, code_sha256]
  when    = "set"
}

ignore "function-version" {
  types   = ["aws_lambda_alias"]
  entries = [function_version]
  when    = "set"
}
