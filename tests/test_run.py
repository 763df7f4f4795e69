"""A run from file to file, on each back end."""

import numpy as np

from support import TRANSFORM, write_tiff


def test_gain_scales_values_and_keeps_no_data_and_position(backend, tmp_path):
    counts = np.random.default_rng(1).integers(0, 200, (2, 37, 131), dtype=np.uint8)
    scene = write_tiff(tmp_path / "in.tif", counts, nodata=0, names=["a", "b"])

    output = backend.run(scene, "gain --gain 2 --offset 1")

    np.testing.assert_array_equal(output.values, np.where(counts == 0, np.nan, counts * 2.0 + 1))
    assert output.names == ["a", "b"]
    assert output.transform == TRANSFORM


def test_an_unknown_module_is_wrong_usage(cli, scene):
    cli.run_fails(scene, "sharpen", says="sharpen", status=2)
