processing_sources += files(
  'bayes-shrink.c',
  'levels.c',
)

kernel_names += 'survey'
cpu_kernel_sources += files('survey-cpu.c')
