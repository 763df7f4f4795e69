processing_sources += files(
  'features-json.c',
  'frame.c',
  'layer-placement.c',
  'layer.c',
  'project-read.c',
  'project-write.c',
  'project.c',
  'renaming.c',
  'resolver.c',
  'view-state-json.c',
  'view-state.c',
  'views.c',
)
