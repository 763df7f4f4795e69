processing_sources += files(
  'concurrent.c',
  'curl.c',
  'disk-cache.c',
  'http.c',
  'network.c',
  'range-cache.c',
  'remote-file.c',
  'remote-inputs.c',
  'snapshot.c',
  'tokens.c',
  'transfer.c',
  'url.c',
)
