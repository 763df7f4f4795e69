processing_sources += files(
  'build.c',
  'class-report.c',
  'module.c',
  'parameter.c',
  'plan.c',
  'recipe.c',
  'rows.c',
  'step.c',
)
