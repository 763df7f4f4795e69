processing_sources += files(
  'keep-where.c',
  'line-profile.c',
  'patches.c',
  'quantile.c',
  'regression.c',
  'statistics.c',
  'zones-join.c',
  'zones-table.c',
  'zones.c',
)

cpu_kernel_sources += files('measure-cpu.c')
kernel_names += 'measure'
