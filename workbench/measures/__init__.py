"""Statistics over plain arrays. A measure is known by its key once its module is imported."""

from workbench.measures import auc, calibration, concordance, counts, losses

__all__ = ["auc", "calibration", "concordance", "counts", "losses"]
