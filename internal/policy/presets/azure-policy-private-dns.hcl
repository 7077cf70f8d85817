writer = "Azure Policy, which adds DNS zones to private endpoints"
hides  = "Every change to the DNS zone group, yours included."
proved = true

sources = [
  "https://github.com/aztfmod/terraform-azurerm-caf/issues/1204",
  "https://github.com/Azure/terraform-azurerm-avm-res-keyvault-vault/issues/32",
]

ignore "private-dns-zone-group" {
  types   = ["azurerm_private_endpoint"]
  entries = [private_dns_zone_group]
}
