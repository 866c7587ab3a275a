"""The peer: CatBoost as it comes, on every core. python cat_boost.py TABLE.parquet OUT.npy

The table's last two columns are the class's position and the fold.
"""

import sys

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, Pool


def main(source: str, out: str) -> None:
    table = pd.read_parquet(source)
    fold, y = table.pop(table.columns[-1]), table.pop(table.columns[-1])
    labelled = list(table.select_dtypes(exclude="number"))
    pool = Pool(table.assign(**{name: pd.factorize(table[name])[0] for name in labelled}), y, cat_features=labelled)
    risks = np.zeros((len(y), y.max() + 1))
    for tested in fold.groupby(fold).indices.values():
        model = CatBoostClassifier(one_hot_max_size=20, silent=True, allow_writing_files=False)
        model.fit(pool.slice(np.setdiff1d(np.arange(len(y)), tested)))
        risks[tested[:, None], model.classes_.astype(int)] = model.predict_proba(pool.slice(tested))
    np.save(out, risks)


if __name__ == "__main__":
    main(*sys.argv[1:])
