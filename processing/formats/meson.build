processing_sources += files(
  'gdal-metadata.c',
  'georeference.c',
  'geotiff.c',
  'landsat-files.c',
  'landsat-product.c',
  'landsat.c',
  'mtl.c',
  'scene-open.c',
  'scene.c',
  'text.c',
  'tiff-handle.c',
  'tiff-pixels.c',
)
