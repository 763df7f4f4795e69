processing_sources += files(
  'class-list.c',
  'codes.c',
  'legends.c',
  'proximity.c',
  'recode.c',
  'target-bitmap.c',
)

cpu_kernel_sources += files(
  'proximity-cpu.c',
  'recode-cpu.c',
  'slice-cpu.c',
)
kernel_names += ['proximity', 'recode', 'slice']
