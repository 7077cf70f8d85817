writer  = "A pipeline that updates a Container App's image"
hides   = "Your own edits to every container's image."
routine = true

sources = [
  "https://github.com/Azure/terraform-azurerm-avm-res-app-containerapp/issues/54",
]

ignore "image" {
  types   = ["azurerm_container_app", "azurerm_container_app_job"]
  entries = [template[0].container[*].image]
}
