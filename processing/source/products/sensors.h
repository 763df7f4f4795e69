/* What is known of each sensor, whatever its files say. */
#pragma once

#include "raster/band.h"

enum {
    NADIR_MOST_SENSOR_BANDS = 16
};

typedef struct {
    const char *name;
    NadirRole role;
    double wavelength_nm, fwhm_nm;
    double metres; /* where its bands differ in that */
} NadirSensorBand;

typedef struct {
    const char *words; /* that users type for it, between bars */
    const char *spacecraft, *name;
    const NadirSensorBand *bands; /* up to one without a name */
    double solar_irradiance[NADIR_MOST_SENSOR_BANDS];
    double k1, k2;
} NadirSensor;

/* Up to one without words. */
extern const NadirSensor nadir_sensors[];

/* By one of its words, in any case and with or without spaces and dashes. */
const NadirSensor *nadir_sensor_find(const char *word, GError **error);
/* By the digit of its spacecraft, or NULL. */
const NadirSensor *nadir_sensor_of_landsat(char number, gboolean is_mss);
/* Whether a name is that of a sensor that reaches the short-wave infrared, and no further. */
gboolean nadir_sensor_lacks_thermal(const char *name);
/* By a name such as B4, B04 or SR_B4, or -1. */
int nadir_sensor_find_band(const NadirSensor *sensor, const char *name);
int nadir_sensor_count_bands(const NadirSensor *sensor);
/* Gives a band the role, the wavelength and the constants of one of the sensor's. */
void nadir_sensor_describe(const NadirSensor *sensor, int index, NadirBand *band);
