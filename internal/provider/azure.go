package provider

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var (
	functionApps = []string{"azurerm_linux_function_app", "azurerm_windows_function_app"}
	siteConfig   = schema.Path{}.Attr("site_config").Index(0)
	// liftedSettings holds the arguments into which the provider reads some of a function app's settings.
	liftedSettings = map[string]schema.Path{
		"APPINSIGHTS_INSTRUMENTATIONKEY":        siteConfig.Attr("application_insights_key"),
		"APPLICATIONINSIGHTS_CONNECTION_STRING": siteConfig.Attr("application_insights_connection_string"),
		"AzureWebJobsDashboard":                 schema.Path{}.Attr("builtin_logging_enabled"),
		"WEBSITE_HEALTHCHECK_MAXPINGFAILURES":   siteConfig.Attr("health_check_eviction_time_in_min"),
		"FUNCTIONS_EXTENSION_VERSION":           schema.Path{}.Attr("functions_extension_version"),
	}
)

// liftedAppSetting knows the keys whose outside changes show in another argument than app_settings.
func liftedAppSetting(r *config.Resource, path schema.Path) *Drawback {
	key, isKey := path.FinalKey()
	shownAt := liftedSettings[key]
	if !isKey || shownAt == nil || path[0].Name != "app_settings" ||
		!slices.Contains(functionApps, strings.TrimSuffix(r.Type, "_slot")) {
		return nil
	}
	return &Drawback{IsSafe: true, Instead: []schema.Path{shownAt}, Remark: outcome.Remark{
		Text:   path.String() + " keeps no outside change, since the provider reads it into " + shownAt.String(),
		Advice: "ignore " + shownAt.String() + " instead"}}
}
