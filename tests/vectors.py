"""Vector files through GDAL, and what GDAL makes of them."""

import csv
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr, osr

from support import EPSG, TRANSFORM

DRIVERS = {".geojson": "GeoJSON", ".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".kml": "KML"}


def system(epsg):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(epsg)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def on_map(pixels, transform=TRANSFORM):
    return [gdal.ApplyGeoTransform(transform, x, y) for x, y in pixels]


def polygon(*rings):
    texts = [", ".join(f"{x!r} {y!r}" for x, y in [*ring, ring[0]]) for ring in rings]
    return f"POLYGON (({'), ('.join(texts)}))"


def write_features(path, shapes, *, epsg=EPSG, stored_as=None, layer="features", **fields):
    """`shapes` are WKT in `epsg`, or in no system if that is None. Each field has a list."""
    path = Path(path)
    driver = ogr.GetDriverByName(DRIVERS[path.suffix])
    dataset = ogr.Open(str(path), 1) if path.exists() else driver.CreateDataSource(str(path))
    table = dataset.CreateLayer(layer, system(stored_as or epsg) if epsg else None)
    for name, values in fields.items():
        kind = ogr.OFTString if isinstance(values[0], str) else ogr.OFTInteger
        table.CreateField(ogr.FieldDefn(name, kind))
    table.StartTransaction()
    for index, text in enumerate(shapes):
        feature, shape = ogr.Feature(table.GetLayerDefn()), ogr.CreateGeometryFromWkt(text)
        if stored_as:
            shape.Transform(osr.CoordinateTransformation(system(epsg), system(stored_as)))
        feature.SetGeometry(shape)
        for name, values in fields.items():
            feature.SetField(name, values[index])
        table.CreateFeature(feature)
    table.CommitTransaction()
    return path


def read_features(path):
    """Each feature's fields, with its geometry as "shape"."""
    dataset = ogr.Open(str(path))
    return [{**row.items(), "shape": row.geometry().Clone()} for row in dataset.GetLayer(0)]


def burn(path, like, where=None, attribute=None):
    """The pixels of a Raster that GDAL gives to the features. Edges are straight in the file's
    own coordinate system, so those in degrees are densified."""
    height, width = like.stored.shape[1:]
    target = gdal.GetDriverByName("MEM").Create("", width, height, 1, gdal.GDT_Byte)
    target.SetGeoTransform(like.transform)
    target.SetSpatialRef(like.dataset.GetSpatialRef())
    dataset = ogr.Open(str(path))
    if dataset.GetLayer(0).GetSpatialRef().IsGeographic():
        dataset = gdal.VectorTranslate("", str(path), options="-f Memory -segmentize 0.0002")
    layer = dataset.GetLayer(0)
    layer.SetAttributeFilter(where)
    value = {"options": [f"ATTRIBUTE={attribute}"]} if attribute else {"burn_values": [1]}
    gdal.RasterizeLayer(target, [1], layer, **value)
    return target.ReadAsArray() if attribute else target.ReadAsArray().astype(np.bool_)


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
