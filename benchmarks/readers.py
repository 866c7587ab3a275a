"""Each reader and writer beside the library that an analyst would call, on generated tables."""

import gzip
from collections.abc import Callable
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyreadstat
from tables import patients
from timing import SCRATCH, seconds, show

import workbench


def saved(frame: pd.DataFrame, name: str) -> Path:
    workbench.convert(frame, SCRATCH / name)
    return SCRATCH / name


def liac(path: Path) -> object:
    with path.open(encoding="utf-8") as file:
        return arff.load(file)


def race(work: str, path: Path, peer: str, read: Callable[[Path], object], tries: int = 2) -> None:
    show(work, seconds(lambda: workbench.load(path), tries), peer, seconds(lambda: read(path), tries))


def growth(work: str, small: Path, large: Path) -> None:
    short, long = (seconds(lambda path=path: workbench.load(path), 3) for path in (small, large))
    show(work, long, "ten times a tenth of the rows", 10 * short)


def sparse_arff(rows: int, columns: int) -> Path:
    rng = np.random.default_rng(0)
    header = "".join(f"@attribute code_{index} numeric\n" for index in range(columns))
    lines = (",".join(f"{index} 1" for index in np.unique(rng.integers(columns, size=20))) for _ in range(rows))
    body = "".join(f"{{{line}}}\n" for line in lines)
    (SCRATCH / "sparse.arff").write_text(f"@relation codes\n{header}@data\n{body}", encoding="utf-8")
    return SCRATCH / "sparse.arff"


def text_formats(large: pd.DataFrame, small: pd.DataFrame, wide: pd.DataFrame) -> None:
    race("ARFF, 300,000 x 30", saved(large, "large.arff"), "liac-arff", liac, tries=1)
    growth("ARFF, 300,000 x 30", saved(small, "small.arff"), SCRATCH / "large.arff")
    race("ARFF, 60 x 7,000", saved(wide, "wide.arff"), "liac-arff", liac)
    untidy = SCRATCH / "untidy.arff"
    untidy.write_bytes((SCRATCH / "small.arff").read_bytes().replace(b",well\n", b",well,\n", 3))
    race("ARFF with slips, 30,000 x 30", untidy, "liac-arff, with no slips", lambda _: liac(SCRATCH / "small.arff"))
    race("sparse ARFF, 10,000 x 1,000", sparse_arff(10_000, 1_000), "liac-arff", liac)

    race("CSV, 300,000 x 30", saved(large, "large.csv"), "pandas", pd.read_csv)
    growth("CSV, 300,000 x 30", saved(small, "small.csv"), SCRATCH / "large.csv")
    race("CSV, 60 x 7,000", saved(wide, "wide.csv"), "pandas", pd.read_csv)
    greek = small.rename(columns={"outcome": "έκβαση της νοσηλείας"})
    greek.to_csv(SCRATCH / "greek.csv", sep=";", decimal=",", encoding="cp1253", index=False)
    told = {"sep": ";", "decimal": ",", "encoding": "cp1253"}
    race("Greek CSV, 30,000 x 30", SCRATCH / "greek.csv", "pandas, told how", lambda path: pd.read_csv(path, **told))
    (SCRATCH / "small.csv.gz").write_bytes(gzip.compress((SCRATCH / "small.csv").read_bytes()))
    race("gzipped CSV, 30,000 x 30", SCRATCH / "small.csv.gz", "pandas", pd.read_csv)


def library_formats(large: pd.DataFrame, small: pd.DataFrame) -> None:
    sheet = saved(small[:10_000], "small.xlsx")
    race("Excel, 10,000 x 30", sheet, "pandas with calamine", lambda path: pd.read_excel(path, engine="calamine"))
    large.to_parquet(SCRATCH / "large.parquet")
    race("Parquet, 300,000 x 30", SCRATCH / "large.parquet", "pandas", pd.read_parquet)
    categories = small.select_dtypes("category")
    coded = small.assign(**{name: column.cat.codes.astype(int) for name, column in categories.items()})
    meanings = {name: dict(enumerate(column.cat.categories)) for name, column in categories.items()}
    for program, form in (("SPSS", "sav"), ("Stata", "dta")):
        path, read = SCRATCH / f"small.{form}", getattr(pyreadstat, f"read_{form}")
        getattr(pyreadstat, f"write_{form}")(coded, path, variable_value_labels=meanings)
        race(
            f"{program}, 30,000 x 30", path, "pyreadstat", lambda path, read=read: read(path, apply_value_formats=True)
        )
    pyreadstat.write_xport(coded, SCRATCH / "small.xpt")
    race("SAS transport, 30,000 x 30", SCRATCH / "small.xpt", "pyreadstat", pyreadstat.read_xport)


def writers(small: pd.DataFrame) -> None:
    dataset = workbench.load(small)
    ours = seconds(lambda: workbench.convert(dataset, SCRATCH / "out.csv"))
    show("writing CSV, 30,000 x 30", ours, "pandas", seconds(lambda: small.to_csv(SCRATCH / "peer.csv")))
    ours, decoded = seconds(lambda: workbench.convert(dataset, SCRATCH / "out.arff")), liac(SCRATCH / "small.arff")
    show("writing ARFF, 30,000 x 30", ours, "liac-arff", seconds(lambda: arff.dumps(decoded)))
    few = small[:5_000]
    ours = seconds(lambda: workbench.convert(few, SCRATCH / "out.xlsx"))
    show("writing Excel, 5,000 x 30", ours, "pandas", seconds(lambda: few.to_excel(SCRATCH / "peer.xlsx")))


def main() -> None:
    large = patients(300_000, 29)
    small = large[:30_000]
    text_formats(large, small, patients(60, 7_000))
    library_formats(large, small)
    writers(small)


if __name__ == "__main__":
    main()
