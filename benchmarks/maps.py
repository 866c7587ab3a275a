"""Maps of 10,000 patients against scikit-learn's t-SNE and umap-learn, whole process, with their trustworthiness."""

import sys

import numpy as np
import pandas as pd
from sklearn.manifold import trustworthiness
from tables import patients
from timing import SCRATCH, process_seconds, show, workbench_seconds

import workbench as wb

ROWS = 10_000
JUDGED = 3_000
PEER = "import sys, numpy as np; {}; np.save(sys.argv[2], model.fit_transform(np.load(sys.argv[1])))"
PEERS = {
    "tsne": ("scikit-learn", "from sklearn.manifold import TSNE; model = TSNE({}, n_jobs=-1, random_state=0)"),
    "umap": ("umap-learn", "from umap import UMAP; model = UMAP(n_components={})"),
}


def main() -> None:
    table, given, ours, theirs = (SCRATCH / name for name in ("table.csv", "given.npy", "ours.csv", "theirs.npy"))
    patients(ROWS).to_csv(table, index=False)
    # The peers get the very vectors that we map, so both are judged on the same distances.
    vectors = wb.map(table, "pca").vectors.encoded.values
    np.save(given, vectors)

    def trust(coordinates: np.ndarray) -> float:
        return trustworthiness(vectors[:JUDGED], coordinates[:JUDGED])

    for method, dimensions in (("tsne", 2), ("tsne", 3), ("umap", 2)):
        peer, making = PEERS[method]
        arguments = ["--method", method, "--dimensions", dimensions, "--out", ours]
        our_time = workbench_seconds("map", table, *arguments, tries=2)
        command = sys.executable, "-c", PEER.format(making.format(dimensions)), given, theirs
        their_time = process_seconds(*command, tries=2 if method == "umap" else 1)  # its first run compiles it
        kept = trust(pd.read_csv(ours).drop(columns="row").to_numpy()), trust(np.load(theirs))
        remark = "trustworthiness {:.4f} against {:.4f}".format(*kept)
        show(f"{method} of {ROWS:,} patients in {dimensions}-D", our_time, peer, their_time, remark)


if __name__ == "__main__":
    main()
