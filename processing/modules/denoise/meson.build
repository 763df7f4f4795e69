processing_sources += files(
  'bayes-shrink.c',
  'levels.c',
)

cpu_kernel_sources += files('survey-cpu.c')
kernel_names += 'survey'
