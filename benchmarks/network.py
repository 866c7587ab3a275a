"""The convolutional network against a textbook one in plain PyTorch, whole process, on generated images of cells."""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from timing import SCRATCH, process_seconds, show, workbench_seconds

TRAINING, TEST, SIDE = 2_400, 1_000, 28


def cells(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Noisy discs of any colour. They hold nothing, a faint spot or a faint ring, in any place."""
    rng = np.random.default_rng(seed)
    kind, grid = rng.integers(3, size=count), np.indices((SIDE, SIDE))[:, None] / SIDE
    centre = rng.uniform(0.4, 0.6, (2, count, 1, 1))
    inside = np.hypot(*(grid - centre)) < rng.uniform(0.3, 0.4, (count, 1, 1))
    away = np.hypot(*(grid - centre - rng.uniform(-0.15, 0.15, centre.shape)))
    marked = np.choose(kind[:, None, None], [away < 0, away < 0.07, abs(away - 0.08) < 0.02])
    shade = inside * (1 - marked * rng.uniform(0.1, 0.45, (count, 1, 1)))
    images = shade[..., None] * rng.uniform(120, 220, (count, 1, 1, 3)) + rng.normal(0, 18, (count, SIDE, SIDE, 3))
    return images.clip(0, 255).astype(np.uint8), kind


def textbook(given: str, out: str) -> None:
    """Two blocks of 5 × 5 filters and a dense layer of 1,024, for 15 epochs on every core."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    data = np.load(given)
    x, new = (torch.tensor(data[f"{part}_images"]).permute(0, 3, 1, 2).contiguous() / 255 for part in ("train", "test"))
    y, layers = torch.tensor(data["train_labels"]), []
    for channels in ((3, 32), (32, 64)):
        layers += [nn.Conv2d(*channels, 5, padding=2), nn.BatchNorm2d(channels[1]), nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Flatten(), nn.Linear(64 * (SIDE // 4) ** 2, 1024), nn.BatchNorm1d(1024), nn.ReLU(), nn.Dropout()]
    net = nn.Sequential(*layers, nn.Linear(1024, 3))
    adam = torch.optim.Adam(net.parameters())
    for rows in (batch for _ in range(15) for batch in torch.randperm(len(y)).split(64)):
        nn.functional.cross_entropy(net(x[rows]), y[rows]).backward()
        adam.step()
        adam.zero_grad()
    with torch.no_grad():
        np.save(out, net.eval()(new).softmax(dim=1).numpy())


def main() -> None:
    given, ours, theirs = (SCRATCH / name for name in ("cells.npz", "ours.csv", "theirs.npy"))
    (images, labels), (new, y) = cells(TRAINING, 0), cells(TEST, 1)
    np.savez(given, train_images=images, train_labels=labels, test_images=new, test_labels=y)
    our_time = workbench_seconds("compare", given, "--learner", "cnn", "--predictions", ours)
    their_time = process_seconds(sys.executable, __file__, given, theirs)
    risks = pd.read_csv(ours).sort_values("row")[["p_0", "p_1", "p_2"]], np.load(theirs)
    remark = "AUC {:.4f} against {:.4f}".format(*(roc_auc_score(y, each, multi_class="ovr") for each in risks))
    show(f"cnn on {TRAINING:,} colour images of {SIDE} × {SIDE}", our_time, "a textbook network", their_time, remark)


if __name__ == "__main__":
    textbook(*sys.argv[1:]) if sys.argv[1:] else main()
