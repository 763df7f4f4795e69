cpu_kernel_sources += files('median-cpu.c')
