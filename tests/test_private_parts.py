"""The private parts of libraries that the source relies on. Raise a library's upper bound only once these pass."""

import ast
import inspect
import io
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from pkgutil import resolve_name

import docx
import numba
import pytest
import streamlit
from numba.core.caching import FunctionCache
from PIL import Image

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIRED = {re.split("[<>=]", line)[0]: line for line in PROJECT["dependencies"]}
SIGNATURES = {
    "numba.core.caching:FunctionCache.__init__": "self py_func",
    "numba.core.caching:FunctionCache.load_overload": "self sig target_context",
    "numba.core.caching:FunctionCache._load_overload": "self sig target_context",
    "numba.core.caching:FunctionCache.save_overload": "self sig data",
    "numba.core.caching:FunctionCache._index_key": "self sig codegen",
    "numba.core.caching:FunctionCache.flush": "self",
    "numba.core.caching:IndexDataCacheFile.__init__": "self cache_path filename_base source_stamp",
    "numba.core.caching:IndexDataCacheFile.save": "self key data",
    "numba.core.caching:IndexDataCacheFile.load": "self key",
    "numba.core.runtime:rtsys.initialize": "ctx",
}


def sources():
    return {path: path.read_text(encoding="utf-8") for path in (ROOT / "workbench").rglob("*.py")}


def has(thing, names, user):
    for name in names.split():
        assert hasattr(thing, name), f"{type(thing).__name__} has lost {name}, which {user} uses"


@pytest.mark.parametrize("library", ["numba", "llvmlite", "python-docx", "scikit-learn", "starlette", "streamlit"])
def test_the_library_has_an_upper_bound(library):
    assert ",<" in REQUIRED[library]


def test_every_imported_library_is_declared():
    imported = set()
    for text in sources().values():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                imported |= {name.partition(".")[0] for name in names}
    optional = (line for extra in ("cluster", "images") for line in PROJECT["optional-dependencies"][extra])
    declared = {*REQUIRED, *(re.split("[<>=]", line)[0] for line in optional)}
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - {"workbench"}:
        assert declared & {name.lower().replace("_", "-") for name in providers.get(module, [module])}, (
            f"{module} is not declared"
        )


@pytest.mark.parametrize(("name", "parameters"), SIGNATURES.items())
def test_numba_is_called_as_it_expects(name, parameters):
    found = " ".join(inspect.signature(resolve_name(name)).parameters)
    assert found == parameters, f"{name} has changed, and workbench/compiled.py must follow"


def test_numba_keeps_its_cache_where_we_replace_it():
    def loop():
        return 1

    cache = FunctionCache(loop)
    has(numba.njit(loop), "_cache __wrapped__", "compiled.py")
    has(cache, "_cache_file _impl _py_func cache_path", "compiled.py")
    has(cache._impl, "filename_base locator", "compiled.py")
    has(FunctionCache, "_impl_class", "compiled.py")
    has(cache._impl, "_locator_classes", "compiled.py")
    has(cache._impl.locator, "ensure_cache_path get_cache_path", "compiled.py")
    has(cache._cache_file, "_version _source_stamp", "compiled.py")


def test_numba_has_the_code_generators_that_our_intrinsics_call():
    used = {name for text in sources().values() for name in re.findall(r"\bcgutils\.(\w+)", text)}
    has(resolve_name("numba.core.cgutils"), " ".join(used), "an intrinsic")


def test_python_docx_shows_its_xml():
    paragraph, picture = docx.Document().add_paragraph(), io.BytesIO()
    Image.new("L", (1, 1)).save(picture, "png")
    shape = paragraph.add_run().add_picture(picture)
    has(paragraph, "_p", "report/word.py")
    has(shape, "_inline", "report/word.py")
    has(shape._inline, "docPr", "report/word.py")


def test_scikit_learn_keeps_its_boosted_trees_where_we_read_them():
    booster = resolve_name("sklearn.ensemble:HistGradientBoostingRegressor")(max_iter=1).fit([[0], [1]], [0, 1])
    has(booster, "_baseline_prediction _predictors", "learners/solvers/scikit_learn.py")
    read = {"value", "left", "right", "is_leaf", "feature_idx", "num_threshold", "count"}
    assert read <= set(booster._predictors[0][0].nodes.dtype.names)


def test_starlette_has_its_size_for_spooling():
    parser = resolve_name("starlette.formparsers:MultiPartParser")
    assert "max_size=self.spool_max_size" in inspect.getsource(parser), "ui/server.py no longer keeps uploads in memory"


def test_streamlit_has_the_elements_that_our_style_names():
    style = (ROOT / "workbench" / "ui" / "style.css").read_text(encoding="utf-8")
    scripts = b"".join(path.read_bytes() for path in (Path(streamlit.__file__).parent / "static").rglob("*.js"))
    lost = [name for name in re.findall(r'(?:data-testid|aria-label)="(.+?)"', style) if name.encode() not in scripts]
    assert not lost, "ui/style.css names elements that Streamlit no longer has"
