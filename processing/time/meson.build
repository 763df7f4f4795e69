processing_sources += files(
  'mad.c',
  'pairing.c',
  'profile.c',
  'series.c',
)
