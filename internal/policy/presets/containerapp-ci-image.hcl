writer  = "A pipeline that updates a Container App's image"
hides   = "Your own edits to every container's image."
routine = true
proved  = true

sources = [
  "https://github.com/Azure/terraform-azurerm-avm-res-app-containerapp/issues/54",
]

ignore "image" {
  types   = ["azurerm_container_app", "azurerm_container_app_job"]
  entries = [template[0].container[*].image]

  caveat       = "The images of init containers stay tracked. If they are deployed from outside too, they need entries of their own."
  caveat_field = "template.init_container"
}

ignore "revision-suffix" {
  types        = ["azurerm_container_app"]
  caveat       = "A deployment replaces the revision suffix, which then still shows in the plan. Leave the argument out."
  caveat_field = "template.revision_suffix"
}
