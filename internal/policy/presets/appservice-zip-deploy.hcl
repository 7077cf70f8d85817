writer = "A zip deployment to App Service or Functions"
hides  = "That one app setting. Linux function apps on provider 3 were reported to lose it regardless."
opt_in = true
proved = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/issues/4321",
  "https://github.com/hashicorp/terraform-provider-azurerm/pull/21952",
  "https://github.com/hashicorp/terraform-provider-azurerm/issues/17081",
]

ignore "website-run-from-package" {
  types = [
    "azurerm_linux_web_app",
    "azurerm_linux_web_app_slot",
    "azurerm_windows_web_app",
    "azurerm_windows_web_app_slot",
    "azurerm_linux_function_app",
    "azurerm_linux_function_app_slot",
    "azurerm_windows_function_app",
    "azurerm_windows_function_app_slot",
    "azurerm_app_service",
    "azurerm_app_service_slot",
    "azurerm_function_app",
    "azurerm_function_app_slot",
    "azurerm_logic_app_standard",
  ]
  entries = [app_settings["WEBSITE_RUN_FROM_PACKAGE"]]
}
