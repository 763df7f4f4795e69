processing_sources += files(
  'arena.c',
  'date-in-name.c',
  'error.c',
  'json-rows.c',
  'json.c',
  'lazy-json.c',
  'notes.c',
  'number.c',
  'path.c',
  'staged-file.c',
  'temporary-file.c',
  'text.c',
)
