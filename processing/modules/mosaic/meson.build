processing_sources += files(
  'align.c',
  'balance.c',
  'layout.c',
)
