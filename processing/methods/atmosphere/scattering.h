/* Multiple scattering by molecules and aerosol in a plane-parallel atmosphere, seen from straight
 * above. Gases do not absorb here: see gases.h. */
#pragma once

/* Over Lambertian ground of reflectance r, the top of the atmosphere reflects
 * path + transmittance r / (1 - spherical_albedo r). */
typedef struct {
    double path;          /* the reflectance over black ground */
    double transmittance; /* direct and diffuse, down times up */
    double spherical_albedo;
} NadirOptics;

/* `aerosol` is the optical depth at 550 nm, and `pressure` a share of that at sea level. It takes a
 * fraction of a millisecond. */
NadirOptics nadir_solve_scattering(double wavelength_nm, double sun_cosine, double pressure,
                                   double aerosol);
