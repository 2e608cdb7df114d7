"""Writing a table a piece at a time, so that its size is not limited by memory."""

import codecs
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from yarps_sim.results.document import spreadsheet_cell


def _for_a_spreadsheet(frame: pd.DataFrame) -> pa.Table:
    columns = {}
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            columns[name] = pa.array(column)
        else:
            texts = column.astype("category").cat
            cells = pa.array([spreadsheet_cell(text) for text in texts.categories], pa.string())
            columns[name] = cells.take(pa.array(texts.codes))
    return pa.table(columns)


def write_csv(frames: Iterator[pd.DataFrame], path: Path) -> None:
    tables = map(_for_a_spreadsheet, frames)
    first = next(tables)
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # for Excel
        with csv.CSVWriter(file, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)


def write_parquet(frames: Iterator[pd.DataFrame], path: Path) -> None:
    """The frames' `attrs`, which say how they were made, are kept in the file."""
    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in frames)
    first = next(tables)
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
