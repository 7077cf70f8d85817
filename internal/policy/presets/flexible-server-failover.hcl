writer = "A failover of a PostgreSQL or MySQL flexible server"
hides  = "Your own edits to the primary and standby zones."
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/postgresql_flexible_server.html.markdown",
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/mysql_flexible_server.html.markdown",
]

ignore "zone" {
  types   = ["azurerm_postgresql_flexible_server", "azurerm_mysql_flexible_server"]
  entries = [zone, high_availability[0].standby_availability_zone]
}
