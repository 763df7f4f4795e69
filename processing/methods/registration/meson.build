processing_sources += files(
  'fit.c',
  'least-squares.c',
  'placement.c',
  'target-grid.c',
  'tie-insight.c',
  'tie-points.c',
  'warp.c',
)

cpu_kernel_sources += files(
  'correlation-cpu.c',
  'match-cpu.c',
)
kernel_names += 'match'
