processing_sources += files('dispatch.c', 'placement.c')

# A library of its own, so that only nadir-cli links MPI.
mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
mpi_ranks = declare_dependency(
  link_with: static_library(
    'mpi-ranks', mpi.found() ? 'world.c' : 'absent.c',
    include_directories: processing_include,
    dependencies: public_dependencies + mpi,
  ),
)
