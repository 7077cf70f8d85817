writer = "A person or a rotation that replaces a placeholder secret"
hides  = "Every change to the value, and to a secret version's stages. One report has a secret version recreated in spite of the entry."
opt_in = true
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/issues/31635",
  "https://github.com/terraform-aws-modules/terraform-aws-secrets-manager/issues/24",
  "https://github.com/ministryofjustice/modernisation-platform-environments/blob/0a0278d907aa/terraform/environments/coat/secrets.tf",
]

ignore "value" {
  types   = ["aws_ssm_parameter"]
  entries = [value, insecure_value]
  when    = "set"
}

ignore "secret-string" {
  types   = ["aws_secretsmanager_secret_version"]
  entries = [secret_string]
}

ignore "secret-binary-and-stages" {
  types   = ["aws_secretsmanager_secret_version"]
  entries = [secret_binary, version_stages]
  when    = "set"
}
