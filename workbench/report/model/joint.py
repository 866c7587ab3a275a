"""One report for a model, the comparison that it came from, and its validations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.report.contents import finished, with_notes, with_sections
from workbench.report.document import Document, Section
from workbench.report.model.contents import SECTIONS, model_names, opening, recalibration_text, summary, with_model
from workbench.report.privacy import publishable
from workbench.report.sections.answer import answer, guessed, scored
from workbench.report.sections.provenance import NOT_A_DEVICE
from workbench.report.sections.tripod import answers_of, checklist
from workbench.report.sections.validation import DEVELOPMENT
from workbench.report.usefulness import featured
from workbench.study.report import SECTIONS as HEADINGS
from workbench.study.report import Report
from workbench.study.result import Result
from workbench.study.trained import Trained
from workbench.study.winner import contenders
from workbench.views.kit.blocks import Block, Paragraph
from workbench.views.kit.names import labelled_method, users_names
from workbench.views.kit.wording import sentences

IN_A_COMPARISON = ("data", "scores", "findings", "provenance")  # a comparison's report says more of these
KEPT = ("notes", "weka")  # by these keys, their text is left in its own words
OF_DEVELOPMENT = ("9a", "12a", "12b", "12c", "13", "21")  # items of TRIPOD+AI
PART = [key for key in HEADINGS if key not in ("answer", "references", "tripod")]
IN_ITS_METHODS = ("Preparation.", "Estimation of performance.", "Software.")


def joint_document(trained: Trained, results: Sequence[Result], report: Report) -> Document:
    """Each part has the sections and views of its own report. They share the summary, references and checklist."""
    compared, validations = _sorted(trained, results)
    done = "development and validation" if validations else "development"
    document = opening(trained, report, f"Predicting {trained.titles.label(trained.outcome.column)}: {done} of a model")
    document = document.with_section("answer", SECTIONS["answer"][0], _summary(trained, compared, validations))
    document = with_notes(document, report)
    answers: list[tuple[str, dict[str, tuple[str, str]]]] = []

    def with_part(whole: Document, name: str, result: Result, keys: Sequence[str]) -> Document:
        grown = with_sections(whole, result, keys, f"{name}: ")
        own = [each for each in grown.sections if not any(each is other for other in whole.sections)]
        answers.append((name, answers_of(result, replace(grown, sections=tuple(own)))))
        keyed = {id(each): _as_part(each, len(answers)) for each in own if each.key not in KEPT}
        return replace(grown, sections=tuple(keyed.get(id(each), each) for each in grown.sections))

    if compared:
        document = with_part(document, "Development", compared, PART)
    tables = {"cohort": "data", "scores": "scores"}  # they stand beside a validation's, in these sections
    repeated = [key for key, part in tables.items() if any(each.report.prints(part) for each in validations.values())]
    repeated += IN_ITS_METHODS if compared and compared.report.prints("methods") else ()
    left_out = ("answer", *(IN_A_COMPARISON if compared else ()))
    document = with_model(document, trained, [key for key in SECTIONS if key not in left_out], "The model: ", repeated)
    for name, result in validations.items():
        document = with_part(document, name, result, PART)
    if not compared:
        answers.insert(0, ("Development", dict.fromkeys(OF_DEVELOPMENT, ("See the sections on the model", ""))))
    if updates := recalibration_text(trained):
        answers = [(name, own | {"12f": (updates, ""), "24": (updates, "")}) for name, own in answers]
    joined = _joined(answers) | {"4": (f"The {done} of a model", "the aims")}
    joined |= {"22": ("See the sections on the model", "where to get its file")}
    document = _said_once(document).with_section("tripod", HEADINGS["tripod"], checklist(joined), appendix=True)
    return finished(document, report, [*model_names(trained), *(each for one in results for each in users_names(one))])


def _summary(trained: Trained, compared: Result | None, validations: dict[str, Result]) -> Iterator[Block]:
    """The model, its development, and its validations. The model's scores are given once."""
    described = [*contenders(compared)[:1], featured(compared)] if compared else [None]
    yield from summary(trained, with_scores=not all(run and run.name == trained.name for run in described))
    for name, result in (({"Development": compared} if compared else {}) | validations).items():
        design = "" if result.development else labelled_method(result, result.methods[0])
        yield Paragraph(sentences(design, scored(result), guessed(result)), f"{name}.")
        yield from answer(result, alone=False)


def _said_once(document: Document) -> Document:
    """What every part ends with stands only where it last does."""
    closing = (each for each in document.blocks() if isinstance(each, Paragraph))
    last = {each.text: each for each in closing if each.lead == "Software." or each.text == NOT_A_DEVICE.text}

    def kept(section: Section) -> tuple[Block, ...]:
        return tuple(each for each in section.blocks if last.get(getattr(each, "text", ""), each) is each)

    return replace(document, sections=tuple(replace(each, blocks=kept(each)) for each in document.sections))


def _as_part(section: Section, number: int) -> Section:
    """With a key of its own, by which a web page links to it, and without what the model's methods have said."""
    blocks = tuple(each for each in section.blocks if getattr(each, "lead", "") != f"{DEVELOPMENT}.")
    return replace(section, key=f"{section.key}-{number}", blocks=blocks)


def _sorted(trained: Trained, results: Sequence[Result]) -> tuple[Result | None, dict[str, Result]]:
    compared, validations = None, dict[str, Result]()
    for result in (publishable(each).titled for each in results):
        table = result.study.source.name
        if result.development and trained.descends_from(result.development):
            name = f"Validation in {table}" if sum(bool(each.development) for each in results) > 1 else "Validation"
            if len(result.development.recalibrations) < len(trained.recalibrations):
                name += ", before recalibration"
            validations[f"{name} ({len(validations) + 1})" if name in validations else name] = result
        elif compared is None and trained.came_from(result):
            compared = result
        else:
            what = "a validation of another model" if result.development else "not the comparison that it came from"
            raise WorkbenchError(f"The study of {table} cannot share this model's report, since it is {what}.")
    return compared, validations


def _joined(parts: list[tuple[str, dict[str, tuple[str, str]]]]) -> dict[str, tuple[str, str]]:
    joined = {}
    for item in dict.fromkeys(item for _, answers in parts for item in answers):
        given = {name: answers[item] for name, answers in parts if answers.get(item, [""])[0]}
        texts = {text.rstrip("."): name for name, (text, _) in given.items()}
        said = [
            text if len(texts) == 1 and len(given) == len(parts) else f"{name}: {text}" for text, name in texts.items()
        ]
        joined[item] = (". ".join(said), "; ".join(dict.fromkeys(filter(None, (rest for _, rest in given.values())))))
    return joined
