writer = "A token deployment to a Static Web App"
hides  = "Your own edits to the repository and branch."
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/static_web_app.html.markdown",
]

ignore "repository-url" {
  types   = ["azurerm_static_web_app"]
  entries = [repository_url, repository_branch]
}
