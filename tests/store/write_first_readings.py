"""Writes tables whose reading has changed since format 1, with a model of each and the risks that it gave.

Run it as a script, with the release that wrote format 1 first on the path. A later one would prove nothing.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import xlsxwriter

import workbench as wb
from workbench.store.model_file import MODEL

FOLDER = Path(__file__).with_name("samples") / "model-1" / "readings"
ROWS = 60


def write_tables():
    rng = np.random.default_rng(5)
    share, hours, day = rng.integers(60, 800, ROWS) / 1000, rng.integers(2, 70, ROWS), rng.integers(0, 900, ROWS)
    swab = rng.choice(["pos", "POS", "positive", "+", "neg", "negative"], ROWS)
    smoker, crp = rng.choice(["TRUE", "1", "FALSE", "0"], ROWS), (5 + rng.gamma(3, 4, ROWS)).round(1).astype(object)
    crp[::7] = "<5"
    ill = 6 * share + (swab == "+") + hours / 30 + day / 500 + rng.logistic(size=ROWS) > 4.5
    table = pd.DataFrame({"outcome": np.where(ill, "ill", "well"), "swab": swab, "smoker": smoker, "crp": crp})
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")

    typed = {"ef": [f"{100 * each:.1f}%" for each in share], "seen": dates.strftime("%d/%m/%Y")}
    table.assign(**typed, wait=[f"{hour}:30:00" for hour in hours % 3 * 20]).to_csv(FOLDER / "text.csv", index=False)
    table = table.astype({"crp": str})
    stored = {"ef": share.astype(np.float32), "seen": dates, "wait": pd.to_timedelta(hours, "h")}
    table.assign(**stored, flag=day > 400).to_parquet(FOLDER / "arrow.parquet")
    coded = {"ef": 100 * share, "wait": hours * 3600.0, "clock": hours * 3600.0, "flag": 1.0 + day % 4}
    seconds = (dates - pd.Timestamp("1582-10-14")).days * 86400.0
    pyreadstat.write_sav(
        table.assign(**coded, seen=seconds, month=seconds),
        FOLDER / "spss.sav",
        variable_format={"ef": "PCT8.1", "wait": "DTIME11", "clock": "TIME8", "seen": "EDATE10", "month": "MOYR8"},
        variable_value_labels={"flag": {1: "yes", 2: "positive", 3: "no", 4: "negative"}},
    )
    with xlsxwriter.Workbook(FOLDER / "sheet.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, [*table, "ef", "gaps", "mixed", "grade", "seen", "wait"])
        for at, row in enumerate(table.itertuples(index=False)):
            sheet.write_row(at + 1, 0, row)
            sheet.write(at + 1, 4, share[at], percent)
            sheet.write(at + 1, 5, "31.25%" if at == 4 else share[at - 1] if at % 9 else "n/a", percent)
            sheet.write(at + 1, 6, share[at - 2], percent if at % 3 else None)
            sheet.write(at + 1, 7, [0.1, 0.25, 0.5][day[at] % 3], percent)
            sheet.write_datetime(at + 1, 8, dates[at], book.add_format({"num_format": "dd/mm/yyyy"}))
            sheet.write(at + 1, 9, hours[at] / 24, book.add_format({"num_format": "[h]:mm"}))


def main():
    assert MODEL.version == 1
    FOLDER.mkdir(exist_ok=True)
    write_tables()
    risks = {}
    for name in ("text.csv", "arrow.parquet", "spss.sav", "sheet.xlsx"):
        dataset = wb.load(FOLDER / name)
        kept, categories = list(dataset.frame)[1:], [each for each in dataset.frame if each == "grade"]
        model = wb.train(dataset, "logistic penalty=1", keep=kept, categories=categories, folds=2, repeats=1)
        model.save(FOLDER / f"{name}.wbmodel")
        risks[name] = model.predict(FOLDER / name)["p_ill"]
        risks[f"loaded {name}"] = model.predict(dataset)["p_ill"]
    pd.DataFrame(risks).to_csv(FOLDER / "risks.csv", index=False)


if __name__ == "__main__":
    main()
