processing_sources += files(
  'compose.c',
  'coordinates.c',
  'keys.c',
  'layout.c',
  'map-layer.c',
  'map.c',
  'page-file.c',
  'pen.c',
  'plot.c',
  'sources.c',
  'wording.c',
)
