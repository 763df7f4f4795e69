# Each program is a library first, so that the tests can link it with the host executor as well.
cuda_headers = cuda.partial_dependency(includes: true)

cli_library = static_library(
  'cli',
  'startup.c',
  'cli/arguments.c',
  'cli/batch-items.c',
  'cli/batch-scene.c',
  'cli/batch-summary.c',
  'cli/batch.c',
  'cli/bench-inputs.c',
  'cli/bench.c',
  'cli/check-gpu.c',
  'cli/console.c',
  'cli/engine-options.c',
  'cli/figure-flags.c',
  'cli/figure.c',
  'cli/info.c',
  'cli/item-table.c',
  'cli/job-options.c',
  'cli/job-project.c',
  'cli/main.c',
  'cli/modules.c',
  'cli/results.c',
  'cli/run.c',
  'cli/search.c',
  'cli/simulate.c',
  'cli/stamp.c',
  c_pch: '../tools/pch/glib-headers.h',
  dependencies: [processing, mpi_ranks, cuda_headers],
)
nadir_cli = executable('nadir-cli', link_whole: cli_library, dependencies: [processing, cuda], install: true)

if has_window
  application_library = static_library(
    'application', 'startup.c', 'application.c', 'main.c', resources,
    dependencies: [ui, cuda_headers],
  )
  nadir = executable('nadir', link_whole: application_library, dependencies: [ui, cuda], install: true)
endif
