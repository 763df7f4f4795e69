processing_sources += files(
  'colour-map.c',
  'distribution.c',
  'live.c',
  'look.c',
  'tone.c',
)
