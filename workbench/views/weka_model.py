"""Each of Weka's learners, fitted on all rows and printed as Weka prints it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from workbench.errors import WorkbenchError, listing
from workbench.measures.patients import FEWEST_SHOWN
from workbench.study.fold_models import with_progress
from workbench.study.report import Hiding, ViewTable
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph, Verbatim
from workbench.views.kit.two_fits import TwoFits, two_fits
from workbench.views.kit.weka_notes import model_notes, scheme_runs
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, Subject
from workbench.views.view import Shown

# A leaf's rows and errors end its line: (12.0/1.0), and for REPTree those that pruned it too: (8/1) [4/0].
LEAF = re.compile(r"(?<= )\((\d+(?:\.\d+)?)(?:/[-\d.]+)?\)(?: \[[-\d./]+\])? *$", re.MULTILINE)
HIDDEN = f"The counts of leaves with under {FEWEST_SHOWN} rows are not saved or reported."
EXACT = "For the exact model, open Inside a model, or run workbench inside with --view text."


class WekaModel(ResultView):
    name = "weka-model"
    title = "Models as Weka prints them"
    help = "Each learner's tree, rules or coefficients. They then stand in Weka's text too."
    tab, section = "Weka's text", "weka"
    needs = "refit"
    suits = ("comparison",)

    @classmethod
    def applies(cls, result: Result) -> bool:
        return bool(scheme_runs(result))

    def compute(self, on: Subject) -> ViewTable:
        """Columns: learner, line."""
        from workbench.views.kit.weka_printing import printed_model

        names, outcome = [run.name for run in scheme_runs(on.result)], on.result.outcome

        def printed(name: str) -> TwoFits[str]:
            return two_fits(on, name, lambda fit: printed_model(fit.model, fit.cohort.sample, outcome))

        found = dict(zip(names, with_progress(printed, names, on.jobs, on.progress), strict=True))
        if not any(each.whole for each in found.values()):
            raise WorkbenchError("None of these learners has a printed form. Weka's trees, rules and Logistic do.")
        masked = {name: LEAF.sub(_mask, each.safe) for name, each in found.items()}
        notes = [note for each in found.values() if each.safe for note in each.changes]
        notes += [HIDDEN] if any(masked[name] != each.safe for name, each in found.items()) else []
        notes += [EXACT] if notes else []
        safe, whole = _table(masked, notes), _table({name: each.whole for name, each in found.items()}, [])
        return Hiding(safe.frame, safe.note, whole=whole)

    def shown(self, result: Result, found: ViewTable) -> Shown:
        text = "\n\n".join(f"{name}\n\n{text}" for name, text in model_texts(found).items())
        return replace(super().shown(result, found), text=text)

    def caption(self, result: Result) -> str:
        return "The models fitted on all rows, as Weka prints them."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        yield Paragraph(found.note, self.caption(result))
        for name, text in model_texts(found).items():
            yield Verbatim(f"=== Classifier model (full training set): {name} ===\n\n{text}")


def model_texts(found: ViewTable) -> dict[str, str]:
    return {
        str(name): "\n".join(lines).strip("\n") for name, lines in found.frame.groupby("learner", sort=False)["line"]
    }


def _table(texts: dict[str, str], more_notes: list[str]) -> ViewTable:
    lines = [(name, line) for name, text in texts.items() for line in text.splitlines()]
    notes = [*(note for text in texts.values() if text for note in model_notes(text)), *more_notes]
    if silent := [name for name, text in texts.items() if not text]:
        notes.append(f"There is no printed form here for {listing(silent)}.")
    return ViewTable(pd.DataFrame(lines, columns=["learner", "line"]), sentences(*dict.fromkeys(notes)))


def _mask(leaf: re.Match[str]) -> str:
    return f"(under {FEWEST_SHOWN})" if 0 < float(leaf[1]) < FEWEST_SHOWN else leaf[0]
