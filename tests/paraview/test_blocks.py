"""A data set of many blocks."""

import numpy as np
from helpers import columns, image_of, noise, output, simplify
from vtkmodules.vtkCommonCore import vtkLogger
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet


def test_each_block_is_as_if_alone_and_all_make_one_line_of_the_log(tmp_path, caplog):
    images, blocks = [image_of(noise((4, 5), seed)) for seed in range(40)], vtkMultiBlockDataSet()
    for number, image in enumerate(images):
        blocks.SetBlock(number, image)
    caplog.set_level("INFO", "thalweg")
    vtkLogger.LogToFile(log := str(tmp_path / "log"), vtkLogger.TRUNCATE, vtkLogger.VERBOSITY_INFO)
    joined = columns(output(simplify(blocks)).GetPointData())
    vtkLogger.EndLogToFile(log)
    assert ((tmp_path / "log").read_text() + caplog.text).count("PersistenceSimplify: ") == 1

    alone = [columns(output(simplify(image)).GetPointData()) for image in images]
    assert joined.pop("BlockId").tolist() == [n for n, block in enumerate(alone, 1) for _ in block["CellId"]]
    assert joined.keys() == alone[0].keys()
    for name, values in joined.items():
        assert np.array_equal(values, np.concatenate([block[name] for block in alone])), name
