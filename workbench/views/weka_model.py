"""Each of Weka's learners, fitted on all rows and printed as Weka prints it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from workbench.errors import WorkbenchError, listing
from workbench.measures.patients import FEWEST_SHOWN
from workbench.remembered import remembered
from workbench.steps.missing import Blanking
from workbench.study.fold_models import with_progress
from workbench.study.refitting import candidate_in, refit
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.withholding import withheld
from workbench.views.kit.blocks import Block, Paragraph, Verbatim
from workbench.views.kit.weka_notes import model_notes, scheme_runs
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, Subject
from workbench.views.view import Shown

# A leaf's rows and errors end its line: (12.0/1.0), and for REPTree those that pruned it too: (8/1) [4/0].
LEAF = re.compile(r"(?<= )\((\d+(?:\.\d+)?)(?:/[-\d.]+)?\)(?: \[[-\d./]+\])?\s*$")
NOT_WEKAS = (
    "So any figure of a printed model can differ from Weka's. For the model of the table as it stands, open Inside a "
    "model, or run workbench inside with --view text."
)


class WekaModel(ResultView):
    name = "weka-model"
    title = "Models as Weka prints them"
    help = "Each learner's tree, rules or coefficients. They then stand in Weka's text too."
    tab, section = "Weka's text", "weka"
    needs = "refit"

    @classmethod
    def applies(cls, result: Result) -> bool:
        return bool(scheme_runs(result))

    def compute(self, on: Subject) -> ViewTable:
        """Columns: learner, line."""
        from workbench.views.kit.weka_printing import printed_model

        result, cohort = on.result, on.plan.cohort
        names = [run.name for run in scheme_runs(result)]

        def printed(name: str) -> tuple[str, list[str]]:
            # The text travels with the study, so it is that of a model which may be saved.
            candidate = candidate_in(result, name)
            safe = withheld(cohort, Blanking.fitted(candidate.steps, cohort.sample, result.study.seed))
            fit = refit(safe.cohort, replace(candidate, steps=tuple(map(safe.step_to_fit, candidate.steps))))
            changes = [finding.text for finding in safe.findings]
            text = printed_model(fit.model, safe.cohort.sample, cohort.outcome)
            return text, [*changes, NOT_WEKAS] if changes else []

        found = dict(zip(names, with_progress(printed, names, on.jobs, on.progress), strict=True))
        lines = [(name, line) for name, (text, _) in found.items() for line in text.splitlines()]
        if not lines:
            raise WorkbenchError("None of these learners has a printed form. Weka's trees, rules and Logistic do.")
        silent = [name for name, (text, _) in found.items() if not text]
        notes = [note for text, more in found.values() if text for note in [*model_notes(text), *more]]
        notes += [f"There is no printed form here for {listing(silent)}."] if silent else []
        return ViewTable(pd.DataFrame(lines, columns=["learner", "line"]), sentences(*dict.fromkeys(notes)))

    def to_keep(self, found: ViewTable) -> ViewTable:
        return _masked(found) or found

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


@remembered
def _masked(found: ViewTable) -> ViewTable | None:
    def mask(leaf: re.Match[str]) -> str:
        return f"(under {FEWEST_SHOWN})" if 0 < float(leaf[1]) < FEWEST_SHOWN else leaf[0]

    lines = [LEAF.sub(mask, line) for line in found.frame["line"]]
    if lines == found.frame["line"].tolist():
        return None
    note = sentences(found.note, f"The counts of leaves with under {FEWEST_SHOWN} rows are not saved or reported")
    return replace(found, frame=found.frame.assign(line=lines), note=note)
