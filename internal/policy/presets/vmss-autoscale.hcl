writer  = "Azure autoscale, on a virtual machine scale set"
hides   = "Your own edits to the instance count."
routine = true
proved  = true

sources = [
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/linux_virtual_machine_scale_set.html.markdown",
  "https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6a9/website/docs/r/windows_virtual_machine_scale_set.html.markdown",
]

ignore "instances" {
  types = [
    "azurerm_linux_virtual_machine_scale_set",
    "azurerm_windows_virtual_machine_scale_set",
  ]
  entries = [instances]
}

ignore "orchestrated" {
  types   = ["azurerm_orchestrated_virtual_machine_scale_set"]
  entries = [instances]
  when    = "set"
}

ignore "first-generation" {
  types   = ["azurerm_virtual_machine_scale_set"]
  entries = [sku[0].capacity]
}
