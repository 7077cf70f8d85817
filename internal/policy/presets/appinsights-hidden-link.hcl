writer = "Azure, on an app that is linked to Application Insights"
hides  = "Three hidden-link tags."
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/issues/16569",
  "https://github.com/hashicorp/terraform-provider-azurerm/issues/17081",
  "https://github.com/hashicorp/terraform-provider-azurerm/issues/8909",
  "https://github.com/pagopa/dx/blob/11ae4496d817/infra/modules/azure_app_service/app_service.tf",
]

ignore "app-insights-conn-string" {
  types = [
    "azurerm_linux_web_app",
    "azurerm_linux_web_app_slot",
    "azurerm_windows_web_app",
    "azurerm_windows_web_app_slot",
    "azurerm_linux_function_app",
    "azurerm_linux_function_app_slot",
    "azurerm_windows_function_app",
    "azurerm_windows_function_app_slot",
    "azurerm_function_app_flex_consumption",
    "azurerm_app_service",
    "azurerm_app_service_slot",
    "azurerm_function_app",
    "azurerm_function_app_slot",
    "azurerm_logic_app_standard",
  ]
  entries = [
    tags["hidden-link: /app-insights-conn-string"],
    tags["hidden-link: /app-insights-instrumentation-key"],
    tags["hidden-link: /app-insights-resource-id"],
  ]

  caveat = "A hidden-link tag that has a resource ID in its key needs an entry of its own."
}
