writer = "RDS, in its automatic minor version upgrades"
hides  = "Upgrades that you ask for, too. Giving only the major version is usually better."
opt_in = true
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-aws/issues/27240",
  "https://github.com/cloudposse/terraform-aws-rds-cluster/pull/139",
  "https://github.com/terraform-aws-modules/terraform-aws-rds/issues/124",
]

ignore "engine-version" {
  types   = ["aws_db_instance", "aws_rds_cluster", "aws_rds_cluster_instance"]
  entries = [engine_version]
  when    = "set"
}
