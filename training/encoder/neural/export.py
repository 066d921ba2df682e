"""From a torch module to an ONNX graph with fused attention, in each precision."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_by_fusion

from whytag.models.embeddings.transformer import Output, Pieces
from whytag.training.encoder.neural.backbone import Backbone
from whytag.training.encoder.neural.quantise import quantise

FP32_TOLERANCE = 1e-3


def export(module: torch.nn.Module, backbone: Backbone) -> onnx.ModelProto:
    """The fp32 graph of a module that takes `ids` and `mask` and gives `vector` and `pieces`."""
    options = FusionOptions("bert")
    options.enable_embed_layer_norm = False  # That kernel would need its table in fp32.
    options.enable_rotary_embeddings = False  # BERT has none, and the search takes a second.
    shape = backbone.attention_heads, backbone.dimensions
    return _finish(optimize_by_fusion(_trace(module), "bert", *shape, options))


def convert(fp32: onnx.ModelProto, precision: str) -> onnx.ModelProto:
    """A copy of the graph in that precision."""
    model = OnnxModel(copy.deepcopy(fp32))
    if precision == "int8":
        quantise(model.model.graph)
    elif precision == "fp16":
        model.convert_float_to_float16(keep_io_types=True)
    return _finish(model)


def run_in_torch(module: torch.nn.Module, sentences: Sequence[Pieces]) -> list[Output]:
    """What an export of the module should give. Each sentence runs alone, without padding."""
    outputs = []
    for sentence in sentences:
        ids = torch.from_numpy(sentence.ids)[None]
        with torch.no_grad():
            vector, pieces = module(ids, torch.ones_like(ids))
        outputs.append(Output(vector[0].numpy(), pieces[0].numpy()))
    return outputs


def agree(outputs: Sequence[Output], expected: Sequence[Output]) -> bool:
    return all(
        np.allclose(part, expected_part, rtol=0, atol=FP32_TOLERANCE)  # type: ignore[arg-type]
        for pair in zip(outputs, expected, strict=True)
        for part, expected_part in zip(*pair, strict=True)
    )


def _trace(module: torch.nn.Module) -> onnx.ModelProto:
    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    by_piece = {0: "sentences", 1: "length"}
    axes = {"ids": by_piece, "mask": by_piece, "vector": {0: "sentences"}, "pieces": by_piece}
    # Attention fuses only from the TorchScript exporter, at opset 17. Its warnings are about
    # traces that may not generalise, which callers rule out by comparing the graph with torch.
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), TemporaryDirectory() as folder:
        traced = Path(folder, "traced.onnx")  # Past 2 GiB the weights need files of their own.
        torch.onnx.export(
            module.eval(),
            (mask * 5, mask),
            str(traced),
            input_names=["ids", "mask"],
            output_names=["vector", "pieces"],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        return onnx.load(traced)


def _finish(model: OnnxModel) -> onnx.ModelProto:
    if not any(opset.domain == "com.microsoft" for opset in model.model.opset_import):
        model.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    model.topological_sort()
    finished: onnx.ModelProto = model.model
    return finished
