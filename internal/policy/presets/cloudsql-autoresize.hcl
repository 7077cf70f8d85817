writer = "Cloud SQL, which grows the disk as it fills"
hides  = "Your own edits to the disk size. Provider 7.33 shows no difference for a grown disk; without the entry, an older one may replace the instance."

sources = [
  "https://github.com/hashicorp/terraform-provider-google/blob/e03b7622a26c/website/docs/r/sql_database_instance.html.markdown",
]

ignore "disk-size" {
  types   = ["google_sql_database_instance"]
  entries = [settings[0].disk_size]
  when    = "set"
}
