"""A transformer small enough to train in a test."""

import string
from pathlib import Path

WORDS = """the a is to of and for on in your our we you please this that it with by at from
invoice overdue payment pay due bill amount refund flight hotel booking gate trip ticket airport
lunch meeting team today tomorrow monday friday thanks hello regards report week office call"""


def tiny_backbone(folder: Path) -> Path:
    """Save a random two-layer BERT, whose WordPiece tokenizer spells out what it does not know."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    pieces += [f"##{letter}" for letter in letters] + WORDS.split()
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
        initializer_range=0.12,  # At BERT's 0.02, layers this narrow would pass nothing on.
    )
    torch.manual_seed(0)
    model = BertModel(config)
    with torch.no_grad():
        # As in a trained model, no two biases are alike; the exporter would merge those that are.
        for parameter in model.parameters():
            parameter += 0.02 * torch.randn_like(parameter)
        model.embeddings.word_embeddings.weight *= 4  # Words matter more than their positions.
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder
