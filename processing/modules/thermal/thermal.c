/* Classes of brightness temperature. */
#include "core/number.h"
#include "modules/thermal/thermal-maths.h"
#include "pipeline/class-report.h"
#include "radiometry/calibration.h"

static const double zero_celsius = 273.15;

static const NadirParameter parameters[] = {
    {"start", N_("Coldest class below"), N_("The limit between classes 1 and 2"),
     .type = NADIR_PARAMETER_NUMBER, .fallback = "-5", .unit = "°C", .range = {-273, 1000},
     .slider = {-50, 40}, .digits = 1},
    {"step", N_("Class width"), N_("The width of classes 2 to 8"), .type = NADIR_PARAMETER_NUMBER,
     .fallback = "5", .unit = "°C", .range = {0.01, 200}, .slider = {0.5, 15}, .digits = 1},
    {0},
};

static NadirNumberText limit_text(double celsius)
{
    return nadir_number_text(round(celsius * 1e4) / 1e4 + 0.0);
}

/* The names hold no words, so they need no translation. */
static const NadirLegend *new_legend(NadirArena *arena, double start, double step)
{
    static const guint32 cold_to_warm[NADIR_THERMAL_CLASSES] = {
        0x2b2f8c, 0x3b6fbf, 0x62a9d8, 0xa9dbe6, 0xf7f4bd, 0xfbcf73, 0xf6964a, 0xe0502f, 0x9e1426};
    NadirClass *classes = nadir_arena_alloc(arena, NadirClass, NADIR_THERMAL_CLASSES);
    for (int i = 0; i < NADIR_THERMAL_CLASSES; i++) {
        NadirNumberText from = limit_text(start + (i - 1) * step),
                        to = limit_text(start + i * step);
        classes[i] = (NadirClass){.code = i + 1, .rgb = cold_to_warm[i]};
        if (i == 0)
            classes[i].name = nadir_arena_printf(arena, "< %s °C", to.text);
        else if (i == NADIR_THERMAL_CLASSES - 1)
            classes[i].name = nadir_arena_printf(arena, "≥ %s °C", from.text);
        else
            classes[i].name = nadir_arena_printf(arena, "%s … %s °C", from.text, to.text);
    }
    return nadir_arena_copy(arena, &(NadirLegend){classes, NADIR_THERMAL_CLASSES},
                            sizeof(NadirLegend));
}

static const NadirImage *build_thermal(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "thermal"};
    NadirSignal kelvin;
    if (!nadir_calibrate_roles(build, input, (NadirRole[]){NADIR_ROLE_THERMAL}, 1, &kelvin, error))
        return NULL;

    double start = nadir_build_number(build, "start"), step = nadir_build_number(build, "step");
    NadirThermalLimits limits;
    for (int i = 0; i < NADIR_THERMAL_CLASSES - 1; i++)
        limits.kelvin[i] = (float)(zero_celsius + start + i * step);

    NadirNode node = {.operation = &operation,
                      .inputs = &kelvin,
                      .input_count = 1,
                      NADIR_SETTINGS(limits),
                      .encoding = NADIR_CLASSES};
    return nadir_class_map_new(build, input, "thermal", new_legend(build->arena, start, step),
                               nadir_build_node(build, node));
}

const NadirModule nadir_module_thermal = {
    .name = "thermal",
    .title = N_("Temperature classes"),
    .help = N_("Sorts the thermal band into nine classes, from cold to warm."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--start 0 --step 4", NULL},
    .effect = NADIR_EFFECT_CLASSIFIES,
    .build = build_thermal,
    .report = nadir_report_classes,
};
