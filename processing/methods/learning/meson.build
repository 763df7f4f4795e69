processing_sources += files(
  'assessment.c',
  'bands.c',
  'class-colours.c',
  'confusion.c',
  'forest.c',
  'k-means.c',
  'labels.c',
  'model-file.c',
  'model.c',
  'region-growing.c',
  'samples.c',
  'strata.c',
)

cpu_kernel_sources += files('model-cpu.c')
kernel_names += 'model'
