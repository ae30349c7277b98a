"""Apply the usual rules of mixed Chinese and Latin typesetting."""

import re
import string
from typing import Any

from skillyard import SkillRefusal

HAN = "[\u3400-\u4dbf\u4e00-\u9fff]"
LATIN = "[A-Za-z0-9]"
FULL_WIDTH_OFFSET = 0xFEE0
NARROW = {ord(char) + FULL_WIDTH_OFFSET: char for char in string.ascii_letters + string.digits}
WIDE_MARKS = dict(zip(",.!?:;", "，。！？：；"))
# A full stop before a letter or another stop belongs to a file name or an ellipsis.
MARK_AFTER_HAN = re.compile(rf"(?<={HAN}) *([,!?:;]|\.(?![A-Za-z.])) *")


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    original = input_data["text"]
    if not re.search(HAN, original):
        raise SkillRefusal("NO_CHINESE", "文中没有汉字。The text holds no Chinese characters.")
    text = MARK_AFTER_HAN.sub(lambda match: WIDE_MARKS[match[1]], original.translate(NARROW))
    if input_data["add_spaces"]:
        text = re.sub(rf"(?<={HAN})(?={LATIN})|(?<={LATIN})(?={HAN})", " ", text)
    return {"text": text, "changed": text != original}
