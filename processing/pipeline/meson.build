processing_sources += files(
  'band-by-band.c',
  'build.c',
  'class-report.c',
  'crs-value.c',
  'migration.c',
  'module.c',
  'names.c',
  'parameter.c',
  'plan.c',
  'recipe.c',
  'report.c',
  'step.c',
)
