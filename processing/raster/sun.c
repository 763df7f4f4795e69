#include "raster/sun.h"

#include <math.h>

static const double radians_per_degree = G_PI / 180;
static const double seconds_in_a_day = 24 * 3600;

/* The means over each 10 nm of the extraterrestrial spectrum of ASTM G173-03. */
static const double first_nm = 380;
static const double step_nm = 10;
static const double irradiances[] = {
    1086,  1056,  1498,  1706,  1740,  1563,  1823,  1990,  2042,  1998,  2042,  1891,  1920,
    1926,  1818,  1874,  1865,  1867,  1834,  1837,  1837,  1779,  1767,  1729,  1686,  1659,
    1630,  1584,  1514,  1532,  1492,  1463,  1423,  1394,  1351,  1327,  1290,  1278,  1257,
    1214,  1197,  1166,  1137,  1115,  1082,  1060,  1042,  980.2, 995.9, 950.2, 947.3, 933.3,
    915.5, 899.7, 876.9, 867.4, 840.1, 823.3, 800.7, 785.3, 774.1, 760.6, 741.5, 722.9, 703.6,
    690.7, 675.8, 660.3, 645.6, 626.8, 615.7, 598.7, 590.1, 585.1, 574.1, 564.6, 552,   547.8,
    535.1, 527.6, 514,   508.9, 496.8, 489.7, 483.8, 473.4, 462.7, 456.6, 448.1, 440.9, 427.1,
    424.1, 413.6, 405.1, 396.4, 386.7, 380.1, 374.5, 367.3, 362.3, 356.1, 351.3, 344.5, 338,
    333.3, 326.9, 321.6, 317,   312.1, 307.1, 303,   297.4, 292.3, 288.3, 285,   280.3, 276,
    271.4, 266.9, 262.9, 256.4, 250.5, 249.8, 244.2, 238.6, 238.3, 227.4, 226.7, 224.1, 218.3,
    210.2, 210.7, 206.9, 201,   198.8, 191.5, 187,   185.4, 182.9, 179.3, 175.3, 173.2, 169,
    165.4, 159.3, 159.7, 155.4, 152.7, 149.3, 142.9, 142.7, 141.3, 139.6, 137.1, 135,   132.5,
    127.9, 125,   125.9, 123,   120,   118.9, 116.4, 114.8, 112.4, 110.1, 107.8, 106.1, 103.3,
    101.2, 99.51, 97.37, 96.06, 94.74, 93.1,  92.03, 90.8,  89.57, 86.75, 84.58, 84.94, 83.62,
    82.52, 80.74, 79.83, 78.4,  76.82, 75.36, 73.96, 73.04, 71.71, 70.79, 69.49, 68.85, 67.27,
    65.93, 65.32, 64.13, 62.93, 62.32, 61.07, 59.97, 59.76, 58.71, 57.48, 57.06, 56.15, 54.74,
    54.37, 53.63, 52.35, 51.31, 50.59};

/* The orbit's eccentricity is 0.01672, and its perihelion falls on 4 January. */
double nadir_sun_distance_on(const char *date)
{
    double days = nadir_date_to_days(date);
    if (isnan(days))
        return NAN;
    g_autoptr(GDateTime) day = g_date_time_new_from_unix_utc((gint64)(days * seconds_in_a_day));
    if (day == NULL)
        return NAN;
    return 1 - 0.01672 * cos(0.9856 * (g_date_time_get_day_of_year(day) - 4) * G_PI / 180);
}

static double to_rounded_degrees(double angle)
{
    return round(angle / radians_per_degree * 100) / 100;
}

/* The Astronomical Almanac's formulae of low precision. */
void nadir_sun_set_angles(NadirAcquisition *acquisition, GDateTime *time, double longitude,
                          double latitude)
{
    double days = (double)g_date_time_to_unix(time) / seconds_in_a_day - 10957.5; /* from J2000 */
    double mean_anomaly = (357.528 + 0.9856003 * days) * radians_per_degree;
    double obliquity = 23.439 * radians_per_degree;
    double ecliptic_longitude =
        (280.460 + 0.9856474 * days + 1.915 * sin(mean_anomaly) + 0.020 * sin(2 * mean_anomaly)) *
        radians_per_degree;
    double declination = asin(sin(obliquity) * sin(ecliptic_longitude));
    double latitude_radians = latitude * radians_per_degree;
    double hour_angle = (280.46061837 + 360.98564736629 * days + longitude) * radians_per_degree -
                        atan2(cos(obliquity) * sin(ecliptic_longitude), cos(ecliptic_longitude));
    acquisition->sun_elevation =
        to_rounded_degrees(asin(sin(latitude_radians) * sin(declination) +
                                cos(latitude_radians) * cos(declination) * cos(hour_angle)));
    acquisition->sun_azimuth = to_rounded_degrees(
        G_PI + atan2(sin(hour_angle), cos(hour_angle) * sin(latitude_radians) -
                                          tan(declination) * cos(latitude_radians)));
}

double nadir_sun_irradiance(double wavelength_nm)
{
    const int last = G_N_ELEMENTS(irradiances) - 1;
    double position = fmin(fmax((wavelength_nm - first_nm) / step_nm, 0), last);
    int below = MIN((int)position, last - 1);
    return irradiances[below] + (position - below) * (irradiances[below + 1] - irradiances[below]);
}
