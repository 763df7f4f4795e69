#include "pipeline/module.h"

#include "base/error.h"

const NadirModule *nadir_module_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const NadirModule *const *module = nadir_modules; *module != NULL; module++) {
        if (g_str_equal((*module)->name, name))
            return *module;
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*module)->name);
    }
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("There is no module “%s”. The modules are %s."), name, names->str);
    return NULL;
}

const NadirParameter *nadir_module_parameter(const NadirModule *module, int index)
{
    for (const NadirParameter *const *list = module->parameters; *list != NULL; list++) {
        for (const NadirParameter *parameter = *list; parameter->name != NULL; parameter++) {
            if (index == 0)
                return parameter;
            index--;
        }
    }
    return NULL;
}

int nadir_module_find_parameter(const NadirModule *module, const char *name, GError **error)
{
    const NadirParameter *parameter;
    int index = 0;
    for (const NadirParameter *const *list = module->parameters; *list != NULL; list++)
        for (parameter = *list; parameter->name != NULL; parameter++, index++)
            if (g_str_equal(parameter->name, name))
                return index;

    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; (parameter = nadir_module_parameter(module, i)) != NULL; i++)
        g_string_append_printf(names, "%s--%s", i > 0 ? ", " : "", parameter->name);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("There is no parameter --%s. The parameters are %s."), name, names->str);
    return -1;
}
