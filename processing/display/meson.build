processing_sources += files(
  'colour-map.c',
  'distribution.c',
  'look.c',
  'tone.c',
)
