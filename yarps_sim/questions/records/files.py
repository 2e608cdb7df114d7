"""Writing a table a piece at a time, so that its size is not limited by memory."""

import codecs
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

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


def _write(tables: Iterator[pa.Table], open_writer: Callable[[pa.Schema], Any]) -> None:
    """Write the tables in turn, freeing each before the next is made."""
    table = next(tables)
    with open_writer(table.schema) as writer:
        while table is not None:
            writer.write_table(table)
            del table
            table = next(tables, None)


def write_csv(frames: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # for Excel
        _write(map(_for_a_spreadsheet, frames), partial(csv.CSVWriter, file))


def write_parquet(frames: Iterator[pd.DataFrame], path: Path) -> None:
    """Write the frames with their `attrs`, which say how they were made."""
    with path.open("wb") as file:
        _write(map(partial(pa.Table.from_pandas, preserve_index=False), frames), partial(parquet.ParquetWriter, file))
