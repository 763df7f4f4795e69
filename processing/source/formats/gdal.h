/* GDAL, which is loaded on first use: that takes longer than opening a plain Landsat scene. It
 * reads local files only, and runs no code from them. A dataset serves one thread at a time. */
#pragma once

#include "base/error.h"

#include <cpl_http.h>
#include <cpl_minixml.h>
#include <gdal.h>
#include <gdal_alg.h>
#include <ogr_srs_api.h>

// clang-format off
#define NADIR_GDAL_FUNCTIONS(X) \
    X(CPLHTTPSetFetchCallback) X(CPLSetConfigOption) X(CPLSetErrorHandler) X(CSLDestroy) \
    X(GDALAllRegister) X(GDALAttributeReadAsString) X(GDALAttributeRelease) X(GDALClose) \
    X(GDALCreate) X(GDALCreateGCPTransformer) X(GDALCreateRPCTransformerV2) \
    X(GDALDatasetCommitTransaction) X(GDALDatasetCreateLayer) X(GDALDatasetGetLayer) \
    X(GDALDatasetGetLayerCount) X(GDALDatasetGetRootGroup) X(GDALDatasetStartTransaction) \
    X(GDALDeregisterDriver) X(GDALDestroyDriver) X(GDALDestroyGCPTransformer) \
    X(GDALDestroyRPCTransformer) X(GDALDimensionGetSize) X(GDALExtendedDataTypeCreate) \
    X(GDALExtendedDataTypeCreateString) X(GDALExtendedDataTypeRelease) X(GDALExtractRPCInfoV2) \
    X(GDALGCPTransform) X(GDALGetBlockSize) X(GDALGetColorEntry) X(GDALGetColorEntryCount) \
    X(GDALGetColorInterpretationName) X(GDALGetDatasetDriver) X(GDALGetDataTypeName) \
    X(GDALGetDefaultRAT) X(GDALGetDescription) X(GDALGetDriver) X(GDALGetDriverByName) \
    X(GDALGetDriverCount) X(GDALGetFileList) X(GDALGetGCPCount) X(GDALGetGCPs) \
    X(GDALGetGCPSpatialRef) X(GDALGetGeoTransform) X(GDALGetMaskBand) X(GDALGetMaskFlags) \
    X(GDALGetMetadata) X(GDALGetMetadataItem) X(GDALGetOverview) X(GDALGetOverviewCount) \
    X(GDALGetRasterBand) X(GDALGetRasterBandXSize) X(GDALGetRasterBandYSize) \
    X(GDALGetRasterCategoryNames) X(GDALGetRasterColorInterpretation) X(GDALGetRasterColorTable) \
    X(GDALGetRasterCount) X(GDALGetRasterDataType) X(GDALGetRasterNoDataValue) \
    X(GDALGetRasterOffset) X(GDALGetRasterScale) X(GDALGetRasterUnitType) X(GDALGetRasterXSize) \
    X(GDALGetRasterYSize) X(GDALGetSpatialRef) X(GDALGroupOpenMDArrayFromFullname) \
    X(GDALGroupRelease) X(GDALIdentifyDriverEx) X(GDALMDArrayGetAttribute) \
    X(GDALMDArrayGetDimensionCount) X(GDALMDArrayGetDimensions) X(GDALMDArrayGetUnit) \
    X(GDALMDArrayRead) X(GDALMDArrayRelease) X(GDALOpenEx) X(GDALRasterIOEx) \
    X(GDALRATGetColOfUsage) X(GDALRATGetColumnCount) X(GDALRATGetLinearBinning) \
    X(GDALRATGetNameOfCol) X(GDALRATGetRowCount) X(GDALRATGetTypeOfCol) X(GDALRATGetUsageOfCol) \
    X(GDALRATGetValueAsString) X(GDALReleaseDimensions) X(GDALRPCTransform) X(GDALSetCacheMax64) \
    X(GDALSetGeoTransform) X(GDALSetSpatialRef) X(OGR_F_Create) X(OGR_F_Destroy) \
    X(OGR_F_GetFieldAsDouble) X(OGR_F_GetFieldAsString) X(OGR_F_GetGeometryRef) \
    X(OGR_F_IsFieldSetAndNotNull) X(OGR_F_SetFieldDouble) X(OGR_F_SetFieldNull) \
    X(OGR_F_SetFieldString) X(OGR_F_SetGeometryDirectly) X(OGR_FD_GetFieldCount) \
    X(OGR_FD_GetFieldDefn) X(OGR_FD_GetFieldIndex) X(OGR_Fld_Create) X(OGR_Fld_Destroy) \
    X(OGR_Fld_GetNameRef) X(OGR_Fld_GetSubType) X(OGR_Fld_GetType) X(OGR_Fld_SetPrecision) \
    X(OGR_Fld_SetSubType) X(OGR_Fld_SetWidth) X(OGR_G_AddGeometryDirectly) X(OGR_G_AddPoint_2D) \
    X(OGR_G_Buffer) X(OGR_G_CreateFromWkt) X(OGR_G_CreateGeometry) X(OGR_G_DestroyGeometry) \
    X(OGR_G_Difference) X(OGR_G_ForceTo) X(OGR_G_GetGeometryCount) X(OGR_G_GetGeometryRef) \
    X(OGR_G_GetGeometryType) X(OGR_G_GetLinearGeometry) X(OGR_G_GetPointCount) X(OGR_G_GetPoints) \
    X(OGR_G_HasCurveGeometry) X(OGR_G_Intersects) X(OGR_G_IsValid) X(OGR_G_MakeValid) \
    X(OGR_G_SetPoints) X(OGR_G_Union) X(OGR_GT_Flatten) X(OGR_L_CreateFeature) \
    X(OGR_L_CreateField) X(OGR_L_GetGeomType) X(OGR_L_GetLayerDefn) X(OGR_L_GetName) \
    X(OGR_L_GetNextFeature) X(OGR_L_GetSpatialRef) X(OSRClone) X(OSRDestroySpatialReference) \
    X(OSRExportToProj4) X(OSRExportToWktEx) X(OSRGetAngularUnits) X(OSRGetAuthorityCode) \
    X(OSRGetAuthorityName) X(OSRGetAxesCount) X(OSRGetLinearUnits) X(OSRIsCompound) \
    X(OSRIsGeographic) X(OSRIsProjected) X(OSRNewSpatialReference) X(OSRSetAxisMappingStrategy) \
    X(OSRSetFromUserInput) X(OSRSetPROJEnableNetwork) X(OSRStripVertical) \
    X(VSIAllocFilesystemPluginCallbacksStruct) X(VSICalloc) X(VSIFCloseL) X(VSIFileFromMemBuffer) \
    X(VSIFree) X(VSIGetFileSystemsPrefixes) X(VSIGetMemFileBuffer) X(VSIInstallPluginHandler) \
    X(VSIReadDirRecursive) X(VSIStrdup) X(VSIUnlink)
// clang-format on

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared
#define NADIR_GDAL_MEMBER(name) __typeof__(name) *name;
    NADIR_GDAL_FUNCTIONS(NADIR_GDAL_MEMBER)
} NadirGdal;

/* Filled once nadir_gdal_load has succeeded. */
extern NadirGdal gdal;

/* Any thread may call it, and often. It forgets the thread's complaints. */
gboolean nadir_gdal_load(GError **error);

/* What GDAL first called an error, or else a warning, in this thread since the last look. Empty if
 * nothing. It lasts until GDAL is called again. */
const char *nadir_gdal_take_complaint(void);
gboolean nadir_gdal_has_failed(void);
/* Counts as an error of GDAL's own in this thread. */
void nadir_gdal_record_failure(const char *message);
/* Sets an error of the form "FILE: WHAT (GDAL's complaint).", or that of a cancelled thread, and
 * gives FALSE. */
gboolean nadir_gdal_fail(const char *path, const char *what, GError **error);

typedef void NadirDataset;
void nadir_dataset_close(NadirDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirDataset, nadir_dataset_close)

typedef void NadirSystem;
void nadir_system_free(NadirSystem *system);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirSystem, nadir_system_free)
/* From a code such as EPSG:4326, a PROJ string or WKT, with east before north. Else NULL. */
NadirSystem *nadir_system_new(const char *text);
/* Its code if EPSG has one for it, and else WKT. */
char *nadir_system_define(NadirSystem *system);

/* A name in GDAL's memory that nobody else has. */
char *nadir_gdal_memory_name(const char *ending);
