processing_sources += files(
  'attribution.c',
  'compose.c',
  'coordinates.c',
  'labels.c',
  'layout.c',
  'legend.c',
  'map-layer.c',
  'map.c',
  'page-file.c',
  'pen.c',
  'plot.c',
)
