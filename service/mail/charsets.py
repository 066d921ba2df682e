"""Bytes into text."""

import webencodings

# Mail programs write these when they do not know. UTF-8 reads true ASCII just as well.
SAYS_NOTHING = {"us-ascii", "ascii", "ansi_x3.4-1968"}


def decode(data: bytes, charset: str = "") -> str:
    """Read a label as browsers do: gb2312 is GBK, latin1 is windows-1252, and a BOM wins."""
    encoding = None if charset.lower() in SAYS_NOTHING else webencodings.lookup(charset)
    text: str = webencodings.decode(data, encoding or webencodings.UTF8)[0]
    return text
