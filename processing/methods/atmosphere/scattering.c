/* The adding-doubling method, averaged over azimuth, which is exact for a view from straight above.
 * It carries the Stokes parameters I and Q, since polarisation changes the path of blue light by
 * several per cent. */
#include "methods/atmosphere/scattering.h"

#include <math.h>

enum {
    GAUSS_ANGLES = 8,
    SUN = GAUSS_ANGLES,
    VIEW,
    ANGLES,
    STREAMS = 2 * ANGLES, /* I at each angle, and then Q */
    LEGENDRE_TERMS = 32,
};

/* A continental aerosol with the phase function of Henyey and Greenstein. */
static const double asymmetry = 0.64;
static const double aerosol_albedo = 0.89;
static const double angstrom_exponent = 1.1;
static const double share_of_air_with_aerosol = 0.22;

/* The share of molecular scattering that is a dipole's, for a depolarisation of 0.0279. */
static const double dipole_share = 0.9587;

/* The optical depth up to which a layer is taken to scatter only once. */
static const double thin_depth = 1e-4;

/* From the radiance of each column's stream to that of each row's. */
typedef struct {
    double at[STREAMS][STREAMS];
} Matrix;

/* The transmission includes the direct beam. */
typedef struct {
    Matrix reflection, transmission;
} Layer;

typedef struct {
    double cosines[ANGLES], weights[ANGLES];
} Quadrature;

/* The sun and the view weigh next to nothing, so they take no part in the integrals. */
static Quadrature make_quadrature(double sun_cosine)
{
    return (Quadrature){
        .cosines = {0.0198550718, 0.1016667613, 0.2372337950, 0.4082826788, 0.5917173212,
                    0.7627662050, 0.8983332387, 0.9801449282, [SUN] = sun_cosine, [VIEW] = 1},
        .weights = {0.0506142681, 0.1111905172, 0.1568533229, 0.1813418917, 0.1813418917,
                    0.1568533229, 0.1111905172, 0.0506142681, [SUN] = 1e-9, [VIEW] = 1e-9}};
}

/* Adds `factor` times one row to another. */
static void add_row(double *restrict row, double factor, const double *restrict other)
{
    for (int j = 0; j < STREAMS; j++)
        row[j] += factor * other[j];
}

static void add_product(Matrix *sum, double factor, const Matrix *left, const Matrix *right)
{
    for (int i = 0; i < STREAMS; i++)
        for (int k = 0; k < STREAMS; k++)
            add_row(sum->at[i], factor * left->at[i][k], right->at[k]);
}

/* Gauss-Jordan elimination, which leaves the solution in `right`. The system is close to the
 * identity, so it needs no pivoting. */
static void solve(Matrix *system, Matrix *right)
{
    for (int k = 0; k < STREAMS; k++) {
        const double inverse = 1 / system->at[k][k];
        for (int j = 0; j < STREAMS; j++) {
            system->at[k][j] *= inverse;
            right->at[k][j] *= inverse;
        }
        for (int i = 0; i < STREAMS; i++) {
            if (i == k)
                continue;
            const double factor = -system->at[i][k];
            add_row(system->at[i], factor, system->at[k]);
            add_row(right->at[i], factor, right->at[k]);
        }
    }
}

/* Two homogeneous layers together, for light that meets `first` first. */
static Layer add_layers(const Layer *first, const Layer *second)
{
    Matrix system = {0};
    for (int i = 0; i < STREAMS; i++)
        system.at[i][i] = 1;
    add_product(&system, -1, &first->reflection, &second->reflection);
    Matrix onward = first->transmission; /* between the layers, after all reflections */
    solve(&system, &onward);
    Matrix backward = {0};
    add_product(&backward, 1, &second->reflection, &onward);

    Layer both = {.reflection = first->reflection};
    add_product(&both.reflection, 1, &first->transmission, &backward);
    add_product(&both.transmission, 1, &second->transmission, &onward);
    return both;
}

/* These two add a phase matrix, times the optical depth of its scattering. */
static void add_rayleigh_phase(Layer *layer, const Quadrature *quadrature, double depth)
{
    /* The part that is not isotropic is the outer product of this vector with itself. */
    double dipole[STREAMS];
    for (int i = 0; i < ANGLES; i++) {
        const double square = quadrature->cosines[i] * quadrature->cosines[i];
        dipole[i] = (3 * square - 1) * sqrt(dipole_share / 8);
        dipole[ANGLES + i] = 3 * (square - 1) * sqrt(dipole_share / 8);
    }
    for (int i = 0; i < STREAMS; i++) {
        for (int j = 0; j < STREAMS; j++) {
            const double isotropic = i < ANGLES && j < ANGLES ? 1 : 0;
            const double phase = isotropic + dipole[i] * dipole[j];
            layer->reflection.at[i][j] += depth * phase;
            layer->transmission.at[i][j] += depth * phase;
        }
    }
}

static void add_aerosol_phase(Layer *layer, const Quadrature *quadrature, double depth)
{
    double legendre[LEGENDRE_TERMS][ANGLES];
    for (int i = 0; i < ANGLES; i++) {
        const double cosine = quadrature->cosines[i];
        legendre[0][i] = 1;
        legendre[1][i] = cosine;
        for (int n = 2; n < LEGENDRE_TERMS; n++)
            legendre[n][i] =
                ((2 * n - 1) * cosine * legendre[n - 1][i] - (n - 1) * legendre[n - 2][i]) / n;
    }
    for (int n = 0; n < LEGENDRE_TERMS; n++) {
        const double forward = depth * (2 * n + 1) * pow(asymmetry, n);
        const double backward = n % 2 == 0 ? forward : -forward;
        for (int i = 0; i < ANGLES; i++) {
            for (int j = 0; j < ANGLES; j++) {
                layer->transmission.at[i][j] += forward * legendre[n][i] * legendre[n][j];
                layer->reflection.at[i][j] += backward * legendre[n][i] * legendre[n][j];
            }
        }
    }
}

static Layer make_thin_layer(const Quadrature *quadrature, double rayleigh_depth,
                             double aerosol_depth)
{
    Layer layer = {0};
    add_rayleigh_phase(&layer, quadrature, rayleigh_depth);
    add_aerosol_phase(&layer, quadrature, aerosol_albedo * aerosol_depth);
    for (int i = 0; i < STREAMS; i++) {
        const double cosine = quadrature->cosines[i % ANGLES];
        for (int j = 0; j < STREAMS; j++) {
            const double weight = quadrature->weights[j % ANGLES] / (2 * cosine);
            layer.reflection.at[i][j] *= weight;
            layer.transmission.at[i][j] *= weight;
        }
        layer.transmission.at[i][i] += 1 - (rayleigh_depth + aerosol_depth) / cosine;
    }
    return layer;
}

static Layer make_layer(const Quadrature *quadrature, double rayleigh_depth, double aerosol_depth)
{
    const int doublings = (int)fmax(ceil(log2((rayleigh_depth + aerosol_depth) / thin_depth)), 0);
    Layer layer = make_thin_layer(quadrature, ldexp(rayleigh_depth, -doublings),
                                  ldexp(aerosol_depth, -doublings));
    for (int i = 0; i < doublings; i++)
        layer = add_layers(&layer, &layer);
    return layer;
}

/* Of unpolarised light in a stream: its flux for a radiance of 1 / pi. */
static double flux(const Quadrature *quadrature, int angle)
{
    return 2 * quadrature->cosines[angle] * quadrature->weights[angle];
}

static double outgoing_flux(const Quadrature *quadrature, const Matrix *matrix, int incoming)
{
    double sum = 0;
    for (int i = 0; i < ANGLES; i++)
        sum += flux(quadrature, i) * matrix->at[i][incoming];
    return sum;
}

static double total_transmittance(const Quadrature *quadrature, const Layer *layer, int angle)
{
    return outgoing_flux(quadrature, &layer->transmission, angle) / flux(quadrature, angle);
}

/* At sea level, after Hansen and Travis 1974. */
static double rayleigh_optical_depth(double wavelength_nm)
{
    const double inverse_square = pow(wavelength_nm / 1000, -2);
    const double inverse_fourth = inverse_square * inverse_square;
    return 0.008569 * inverse_fourth * (1 + 0.0113 * inverse_square + 0.00013 * inverse_fourth);
}

NadirOptics nadir_solve_scattering(double wavelength_nm, double sun_cosine, double pressure,
                                   double aerosol)
{
    const Quadrature quadrature = make_quadrature(sun_cosine);
    const double rayleigh_depth = pressure * rayleigh_optical_depth(wavelength_nm);
    const double aerosol_depth = aerosol * pow(wavelength_nm / 550, -angstrom_exponent);
    const Layer upper =
        make_layer(&quadrature, (1 - share_of_air_with_aerosol) * rayleigh_depth, 0);
    const Layer lower =
        make_layer(&quadrature, share_of_air_with_aerosol * rayleigh_depth, aerosol_depth);
    const Layer from_above = add_layers(&upper, &lower);
    const Layer from_below = add_layers(&lower, &upper);

    /* By reciprocity, the way up transmits as the way down along the same line does. */
    NadirOptics optics = {.path = from_above.reflection.at[VIEW][SUN] / flux(&quadrature, SUN),
                          .transmittance = total_transmittance(&quadrature, &from_above, SUN) *
                                           total_transmittance(&quadrature, &from_above, VIEW)};
    for (int angle = 0; angle < GAUSS_ANGLES; angle++)
        optics.spherical_albedo += outgoing_flux(&quadrature, &from_below.reflection, angle);
    return optics;
}
