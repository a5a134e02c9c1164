"""The course's data sets, each with its description, credit and licence."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

_DATA_DIRECTORY = Path(__file__).parent
_CATALOGUE = tomllib.loads((_DATA_DIRECTORY / "catalogue.toml").read_text(encoding="utf-8"))

DATASETS = tuple(sorted(_CATALOGUE))


@dataclass(frozen=True, repr=False)
class Description:
    """A data set's metadata. `columns` and `units` are keyed by column name."""

    name: str
    description: str
    columns: dict[str, str]
    units: dict[str, str]
    credit: str
    licence: str

    def __repr__(self) -> str:
        columns = "\n".join(f"- `{name}`: {meaning}" for name, meaning in self.columns.items())
        return (
            f"{self.name}: {self.description}\n\n{columns}\n\n"
            f"Credit: {self.credit}\n\nLicence: {self.licence}"
        )

    def _repr_markdown_(self) -> str:
        return repr(self)


def describe(name: str) -> Description:
    """Describe a data set.

    :param name: One of `DATASETS`, in any letter case.
    :returns: A `Description`: description, columns, units, credit, licence.
    """
    name = str(name).lower()
    if name not in _CATALOGUE:
        raise ValueError(
            f"There is no data set called {name!r}. Choose from {', '.join(DATASETS)}, "
            "or read a file of your own with pandas.read_csv."
        )
    entry = _CATALOGUE[name]
    columns = entry["columns"].items()
    return Description(
        name=name,
        description=entry["description"],
        columns={column: ", in ".join(fields) for column, fields in columns},
        units={column: fields[1] for column, fields in columns if len(fields) == 2},
        credit=entry["credit"],
        licence=entry["licence"],
    )


def load(name: str) -> pd.DataFrame:
    """Load a data set.

    :param name: One of `DATASETS`, in any letter case.
    :returns: A new pandas DataFrame.
    """
    name = describe(name).name
    path = _DATA_DIRECTORY / f"{name}.csv"
    data = pd.read_csv(path, keep_default_na=False, na_values=["NA"])
    data.attrs["dataset"] = name
    return data


def get_units(data: pd.DataFrame) -> dict[str, str]:
    """The units of a loaded data set's columns, for those that still hold its own values.

    A column that has been rescaled under the same name is no longer in the catalogue's unit.
    """
    name = data.attrs.get("dataset")
    if name not in DATASETS:
        return {}
    original = load(name)
    return {
        column: unit
        for column, unit in describe(name).units.items()
        if column in data and data[column].isin(original[column]).all(axis=None)
    }
