"""format=flowed (RFC 3676): lines that the sender's program wrapped are joined again."""

SIGNATURE_MARK = "-- "


def unflow(text: str, delete_space: bool) -> str:
    pieces: list[str] = []
    open_depth = None  # The quote depth of the paragraph that the last line left unfinished.
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != open_depth or content == SIGNATURE_MARK:
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flows = content.endswith(" ") and content != SIGNATURE_MARK
        pieces.append(content[:-1] if flows and delete_space else content)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]
