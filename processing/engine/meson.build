processing_sources += files(
  'analysis.c',
  'backend.c',
  'cache.c',
  'engine.c',
  'evaluate.c',
  'gather.c',
  'heap.c',
  'instruction-set.c',
  'ledger.c',
  'node.c',
  'pool.c',
  'ranks.c',
  'reduce.c',
  'rounds.c',
  'sample.c',
  'schedule.c',
  'spill.c',
  'sweep.c',
  'upload.c',
  'workers.c',
)

subdir('mpi')
