processing_sources += files(
  'aerosol.c',
  'atmosphere.c',
  'gas-spectrum.c',
  'gases.c',
  'polynomial.c',
  'scattering.c',
  'single-channel.c',
)
