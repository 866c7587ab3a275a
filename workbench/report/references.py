"""The papers behind the methods. A report lists those that its own text cites, by author and year."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.report.document import Document
from workbench.study.report import SECTIONS
from workbench.views.kit.blocks import Paragraph


@dataclass(frozen=True)
class Paper:
    """`method` is a pattern for the words, in a learner's or a step's own description, that it is the source of."""

    authors: str
    year: str
    entry: str
    method: str = ""

    def is_cited_in(self, text: str) -> bool:
        """As `Holm, 1979`, `Holm (1979)` or `Holm's (1979)`."""
        authors = self.authors.replace("et al.", r"(?:et al\.|and others)")
        return bool(re.search(rf"\b{authors}(?:'s)?(?:, | \(){self.year}\b", text))


REFERENCES = (
    Paper(
        "Austin",
        "2009",
        "Austin PC. Balance diagnostics for comparing the distribution of baseline covariates between treatment "
        "groups in propensity-score matched samples. Stat Med 2009;28:3083–3107.",
    ),
    Paper("Breiman", "2001", "Breiman L. Random forests. Mach Learn 2001;45:5–32.", "random forest"),
    Paper(
        "Blanche et al.",
        "2013",
        "Blanche P, Dartigues JF, Jacqmin-Gadda H. Estimating and comparing time-dependent areas under receiver "
        "operating characteristic curves for censored event times with competing risks. Stat Med 2013;32:5381–5397.",
    ),
    Paper(
        "Chawla et al.",
        "2002",
        "Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling technique. "
        "J Artif Intell Res 2002;16:321–357.",
        "SMOTE",
    ),
    Paper(
        "Collins et al.",
        "2024",
        "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical "
        "prediction models that use regression or machine learning methods. BMJ 2024;385:e078378.",
    ),
    Paper(
        "Cortes and Vapnik",
        "1995",
        "Cortes C, Vapnik V. Support-vector networks. Mach Learn 1995;20:273–297.",
        "support vector machine",
    ),
    Paper(
        "Cox", "1958", "Cox DR. Two further applications of a model for binary regression. Biometrika 1958;45:562–565."
    ),
    Paper(
        "Cox", "1972", "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187–220.", "Cox regression"
    ),
    Paper(
        "DeLong et al.",
        "1988",
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
        "operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.",
        "DeLong's(?: test)?",
    ),
    Paper(
        "Efron",
        "1977",
        "Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat Assoc 1977;72:557–565.",
        "Efron's rule for ties",
    ),
    Paper(
        "Fayyad and Irani",
        "1993",
        "Fayyad UM, Irani KB. Multi-interval discretization of continuous-valued attributes for classification "
        "learning. Proceedings of the 13th International Joint Conference on Artificial Intelligence, 1993.",
    ),
    Paper(
        "Friedman",
        "2001",
        "Friedman JH. Greedy function approximation: a gradient boosting machine. Ann Stat 2001;29:1189–1232.",
        "gradient[ -]boost(?:ing|ed trees)",
    ),
    Paper(
        "Graf et al.",
        "1999",
        "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic classification schemes "
        "for survival data. Stat Med 1999;18:2529–2545.",
    ),
    Paper(
        "Grambsch and Therneau",
        "1994",
        "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. "
        "Biometrika 1994;81:515–526.",
    ),
    Paper(
        "Hall",
        "1999",
        "Hall MA. Correlation-based feature selection for machine learning. PhD thesis, University of Waikato, 1999.",
    ),
    Paper(
        "Hall et al.",
        "2009",
        "Hall M, Frank E, Holmes G, Pfahringer B, Reutemann P, Witten IH. The WEKA data mining software: an update. "
        "SIGKDD Explor 2009;11:10–18.",
    ),
    Paper(
        "Harrell",
        "2015",
        "Harrell FE. Regression modeling strategies. 2nd ed. Springer, 2015.",
        "restricted cubic splines?",
    ),
    Paper(
        "Holm",
        "1979",
        "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 1979;6:65–70.",
        "Holm's method",
    ),
    Paper(
        "Holte",
        "1993",
        "Holte RC. Very simple classification rules perform well on most commonly used datasets. "
        "Mach Learn 1993;11:63–91.",
    ),
    Paper(
        "McNemar",
        "1947",
        "McNemar Q. Note on the sampling error of the difference between correlated proportions or percentages. "
        "Psychometrika 1947;12:153–157.",
        "McNemar's exact test",
    ),
    Paper(
        "Nadeau and Bengio",
        "2003",
        "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239–281.",
    ),
    Paper(
        "Platt",
        "1999",
        "Platt J. Probabilistic outputs for support vector machines and comparisons to regularized likelihood "
        "methods. In: Advances in large margin classifiers. MIT Press, 1999.",
        "Platt scaling",
    ),
    Paper("Quinlan", "1993", "Quinlan JR. C4.5: programs for machine learning. Morgan Kaufmann, 1993."),
    Paper(
        "Riley et al.",
        "2019, part I",
        "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable prediction model: "
        "part I - continuous outcomes. Stat Med 2019;38:1262–1275.",
    ),
    Paper(
        "Riley et al.",
        "2019, part II",
        "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable prediction model: "
        "part II - binary and time-to-event outcomes. Stat Med 2019;38:1276–1296.",
    ),
    Paper(
        "Tibshirani",
        "1996",
        "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B 1996;58:267–288.",
        "lasso(?: penalty)?",
    ),
    Paper(
        "Tsamardinos et al.",
        "2018",
        "Tsamardinos I, Greasidou E, Borboudakis G. Bootstrapping the out-of-sample predictions for efficient and "
        "accurate cross-validation. Mach Learn 2018;107:1895–1922.",
    ),
    Paper(
        "van Buuren and Groothuis-Oudshoorn",
        "2011",
        "van Buuren S, Groothuis-Oudshoorn K. mice: multivariate imputation by chained equations in R. "
        "J Stat Softw 2011;45(3):1–67.",
        "chained equations",
    ),
    Paper(
        "Van Calster et al.",
        "2016",
        "Van Calster B, Nieboer D, Vergouwe Y, De Cock B, Pencina MJ, Steyerberg EW. A calibration hierarchy for "
        "risk models was defined: from utopia to empirical data. J Clin Epidemiol 2016;74:167–176.",
    ),
    Paper(
        "Vergouwe et al.",
        "2005",
        "Vergouwe Y, Steyerberg EW, Eijkemans MJC, Habbema JDF. Substantial effective sample sizes were required for "
        "external validation studies of predictive logistic regression models. J Clin Epidemiol 2005;58:475–483.",
    ),
    Paper(
        "Vickers and Elkin",
        "2006",
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
        "Med Decis Making 2006;26:565–574.",
        "decision curves",
    ),
    Paper(
        "Wilson",
        "1927",
        "Wilson EB. Probable inference, the law of succession, and statistical inference. "
        "J Am Stat Assoc 1927;22:209–212.",
        "Wilson(?:'s| intervals)",
    ),
    Paper(
        "Yang and Dalton",
        "2012",
        "Yang D, Dalton JE. A unified approach to measuring the effect size between two groups using SAS. "
        "SAS Global Forum 2012, paper 335-2012.",
    ),
    Paper(
        "Zou and Hastie",
        "2005",
        "Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat Soc B 2005;67:301–320.",
        "elastic[ -]net(?: penalty)?",
    ),
)


def citing(texts: Iterable[str]) -> list[str]:
    """Descriptions of methods, with each method's source after its first mention, unless they already cite it."""
    texts = list(texts)
    for source in REFERENCES:
        if not source.method or any(map(source.is_cited_in, texts)):
            continue
        for at, text in enumerate(texts):
            if found := re.search(rf"(?<![\w'])(?:{source.method})(?![\w'])", text, re.IGNORECASE):
                before, after = text[: found.end()], text[found.end() :]
                after = f"; {after[2:]}" if after.startswith(" (") else f"){after}"
                texts[at] = f"{before} ({source.authors}, {source.year}{after}"
                break
    return texts


def cited_in(texts: Iterable[str]) -> list[str]:
    """The entries of the sources that the texts cite, in the order of the alphabet."""
    whole = " ".join(text for text in texts if re.search(r"(, |\()(19|20)\d\d", text))
    return [source.entry for source in REFERENCES if source.is_cited_in(whole)]


def with_references(document: Document) -> Document:
    """With the list of what it cites, before its appendix. The analyst's own notes keep their own references."""
    texts = document.texts(apart_from="notes")
    return document.with_section(
        "references", SECTIONS["references"], [Paragraph(entry, tone="small") for entry in cited_in(texts)]
    )
