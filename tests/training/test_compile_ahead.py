import subprocess
import sys

CODE = """
import gc
from numba.core.dispatcher import Dispatcher
from whytag.training.compile_ahead import compile_loops
from whytag.training.resources import load_resources
from whytag.training.settings import ModelSettings

compile_loops()
loops = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
ours = [loop for loop in loops if (loop.__module__ or "").startswith("whytag.")]
names = "score_texts contributions doubts probabilities _probabilities _find_spans _descend".split()
print(*(len(loop.signatures) for loop in ours if loop.__name__ in names))
load_resources(ModelSettings(device="cpu")).learner
print(*(len(loop.signatures) for loop in ours if loop.__name__ in names))
"""


def test_the_loops_that_were_compiled_ahead_serve_a_real_model():
    ahead, in_all = subprocess.check_output([sys.executable, "-c", CODE], text=True).splitlines()
    assert ahead.split() == in_all.split() == ["1"] * 7
