"""Rank the sections of the bundled documents against a question, with BM25."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from agent_skills_governance.utils import standardize_output

DOCUMENTS = Path(__file__).parent / "documents"
STOP_WORDS = frozenset("a an and are can do does for how i if in is it my of on or the to we what when you".split())
SATURATION, LENGTH_DISCOUNT = 1.2, 0.75


class Passage(NamedTuple):
    source: str
    heading: str
    text: str
    terms: Counter[str]


def terms_of(text: str) -> list[str]:
    words = (word for word in re.findall(r"\w+", text.casefold()) if word not in STOP_WORDS)
    return [re.sub(r"(?<=\w{3})(ing|ed|es|e|(?<!s)s)$", "", word) for word in words]


def read_passages() -> Iterator[Passage]:
    for path in sorted(DOCUMENTS.glob("*.md")):
        for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
            heading, _, body = section.partition("\n")
            # A heading says what its section is about, so it counts twice.
            yield Passage(path.name, heading, " ".join(body.split()), Counter(terms_of(heading) * 2 + terms_of(body)))


def retrieve_knowledge(query: str, top_k: int) -> dict[str, Any]:
    wanted = sorted(set(terms_of(query)))
    if not wanted:
        return standardize_output(status="error", error_code="NO_KEYWORDS", error_message="The query names no subject.")
    passages = list(read_passages())
    mean_length = sum(passage.terms.total() for passage in passages) / len(passages)
    holders = Counter(term for passage in passages for term in passage.terms)

    def score(passage: Passage) -> float:
        damping = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * passage.terms.total() / mean_length)
        return sum(
            math.log((len(passages) + 1) / (holders[term] + 0.5)) * count / (count + damping)
            for term in wanted
            if (count := passage.terms[term])
        )

    found = [
        {"source": passage.source, "heading": passage.heading, "text": passage.text, "score": round(score(passage), 2)}
        for passage in sorted(passages, key=score, reverse=True)[:top_k]
        if score(passage) > 0
    ]
    return standardize_output(status="success", data={"passages": found})
