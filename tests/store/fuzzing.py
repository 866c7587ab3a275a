"""Mangles saved files and uses whatever still opens. For a long run: `python -m tests.store.fuzzing study 600`."""

import io
import json
import random
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import numpy as np

import workbench as wb
from tests.store.made_up import members, npy_bytes, zipped
from tests.store.write_samples import SAMPLES, patients
from workbench.data.read import from_frame
from workbench.data.result_csv import csv_bytes
from workbench.report.summary import summary
from workbench.report.verdict import verdict
from workbench.store import model_file
from workbench.store.side_by_side import side_by_side
from workbench.store.study_file import open_study, read_outline, study_bytes

ODD_NUMBERS = [0, -1, 1, 2, 7, 0.5, 10**9, -(10**9), 2**63, 10**40, 1e308, 1e-320, float("nan"), float("inf")]
ODD_VALUES = [*ODD_NUMBERS, None, True, "", "x", "\ud800", "\0", "9" * 5000, [], {}, [[]], {"$number": "nan"}]
NEW_PATIENTS = from_frame(patients("state", 30))


def mangled(saved, rng):
    """The file with a few changes: to its bytes, or behind valid checksums to its JSON and arrays."""
    if rng.random() < 0.15:
        content, at = bytearray(saved), rng.randrange(len(saved))
        content[at : at + rng.choice([0, 1, 1, 4, 999])] = rng.randbytes(rng.choice([0, 1, 1, 4]))
        return bytes(content)
    parts = members(saved)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        name = rng.choice(rng.choice([list(parts), ["content.json"]]))
        parts[name] = (_mangled_json if name.endswith(".json") else _mangled_array)(parts[name], rng)
    return zipped(parts)


def _places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])


def _mangled_json(content, rng):
    document = json.loads(content)
    places = list(_places(document))
    (node, key), (other, other_key), action = rng.choice(places), rng.choice(places), rng.randrange(5)
    if action == 0:
        del node[key]
    elif action == 1:
        node[key] = json.loads(json.dumps(other[other_key]))
    elif action == 2 and isinstance(node[key], list):
        node[key] = rng.choice([node[key] * 2, node[key][::-1], node[key][:1]])
    else:
        node[key] = rng.choice(ODD_NUMBERS if isinstance(node[key], int | float) else ODD_VALUES)
    return json.dumps(document).encode()


def _mangled_array(content, rng):
    array, action = np.load(io.BytesIO(content)), rng.randrange(4)
    with suppress(ValueError, OverflowError, IndexError, TypeError):
        if action == 0:
            array = array.astype(rng.choice(["?", "i1", "u8", ">i4", "f2", "f4", "f8", "M8[s]", "c16", "U40"]))
        elif action == 1:
            array = rng.choice([array[:0], array[:1], array[1:], array.T, array[None], array[..., None], array.sum()])
        else:
            array.flat[rng.choice([rng.randrange(array.size), slice(None)])] = rng.choice(ODD_NUMBERS)
    return npy_bytes(array)


def use_study(saved):
    read_outline(saved)
    result = open_study(saved)
    json.dumps(summary(result), allow_nan=False)
    verdict(result).encode()
    csv_bytes(result.predictions())
    side_by_side([("a", result), ("b", open_study(study_bytes(result)))])


def use_model(saved):
    # A forger can make the probe rows agree, so what lies behind that check is tried too.
    with patch.object(model_file, "TOLERANCE", 1e300):
        model = wb.open_model(saved)
        scored = model.predict(NEW_PATIENTS)
        csv_bytes(scored)
        (model.describe() + model.in_words(scored) + str(model.holds_patients)).encode()
        model.printed_scores()
        model.to_bytes()


def attempts(kind, seeds):
    """For each seed: opened, refused, or the exception that should have been a refusal."""
    files = [path.read_bytes() for path in sorted(SAMPLES.glob(f"*/*.wb{kind}"))]
    for seed in seeds:
        rng = random.Random(seed)
        with warnings.catch_warnings(action="ignore"):
            saved = mangled(rng.choice(files), rng)
            try:
                {"study": use_study, "model": use_model}[kind](saved)
                outcome = "opened"
            except wb.WorkbenchError:
                outcome = "refused"
            except Exception as error:
                outcome = error
        yield seed, outcome


if __name__ == "__main__":
    start, counts, slowest, last = time.monotonic(), Counter(), 0, time.process_time()
    for seed, outcome in attempts(sys.argv[1], range(random.randrange(10**9), 10**10)):
        slowest, last = max(slowest, time.process_time() - last), time.process_time()
        key = outcome if isinstance(outcome, str) else str(traceback.extract_tb(outcome.__traceback__)[-1])
        counts[key] += 1
        if counts[key] == 1 and not isinstance(outcome, str):
            print(f"seed {seed}", "".join(traceback.format_exception(outcome)), flush=True)
        if time.monotonic() - start > float(sys.argv[2]):
            break
    print(dict(counts), f"slowest {slowest:.2f} s, {last:.0f} s of processor time")
