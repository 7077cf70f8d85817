writer = "Azure, when it binds a managed certificate to a custom domain"
hides  = "Your own edits to the binding and the certificate."
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/container_app_custom_domain.html.markdown",
]

ignore "certificate-binding-type" {
  types   = ["azurerm_container_app_custom_domain"]
  entries = [certificate_binding_type, container_app_environment_certificate_id]
}
