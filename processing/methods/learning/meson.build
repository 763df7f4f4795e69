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
  'network.c',
  'prediction.c',
  'region-growing.c',
  'samples.c',
  'strata.c',
)

cpu_kernel_sources += files(
  'forest-cpu.c',
  'model-cpu.c',
  'smoothing-cpu.c',
)
kernel_names += ['forest', 'model', 'smoothing']
