import subprocess
import sys

CODE = """
from whytag.training.compile_ahead import compile_loops
from whytag.training.resources import load_resources
from whytag.training.settings import ModelSettings
from whytag.models.fewshot.contributions import contributions
from whytag.models.fewshot.scoring import score_texts

for work in (compile_loops, lambda: load_resources(ModelSettings(device="cpu")).learner):
    work()
    print(len(score_texts.signatures), len(contributions.signatures))
"""


def test_the_loops_that_were_compiled_ahead_serve_a_real_model():
    assert subprocess.check_output([sys.executable, "-c", CODE], text=True).split() == ["1"] * 4
