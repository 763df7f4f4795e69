/* Temperatures in degrees Celsius. Such a band has the quantity of kelvin, and tells its unit. */
#pragma once

#include "pipeline/build.h"

#define NADIR_ZERO_CELSIUS 273.15

extern const NadirChoice nadir_temperature_units[];

#define NADIR_TEMPERATURE_UNIT_PARAMETER                                                           \
    "unit", N_("Temperature unit"), N_("The unit of the temperatures that the step gives"),        \
        .type = NADIR_PARAMETER_CHOICE, .default_value = "kelvin",                                 \
        .choices = nadir_temperature_units

gboolean nadir_band_is_celsius(const NadirBand *band);

/* Each leaves any other band as it is. The first turns kelvin into the unit of that parameter. */
void nadir_build_temperature_unit(const NadirBuild *build, NadirBand *band, NadirSignal *signal);
void nadir_build_kelvin(const NadirBuild *build, NadirBand *band, NadirSignal *signal);
