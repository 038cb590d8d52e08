"""What is left of a place's name once the ways of writing it are taken away."""

import re

from bidscreen.text.languages import fold

_APOSTROPHES = re.compile("['’‘`´ʻʼ]")
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~‐-―«»“”·]+")
_SHORT_FOR = {"saint": "st", "sankt": "st"}

# "City", "county" and "district" are not among these: Washington County is not Washington.
_KINDS = """
    canton cantone kanton chantun kt region regione regiao regionen province provincia provincie
    provinz provinsi prov state estado bundesland land freistaat department departement
    departamento prefecture ken governorate voivodeship wojewodztwo woj kraj oblast obl krai kray
    republic respublika autonomous autonoma okrug comunidad comunitat community judetul
    область обл краи республика респ автономныи автономная округ ао
"""
_JOINERS = "of the and de del della di do da du e et und y"
_GENERIC = frozenset(f"{_KINDS} {_JOINERS}".split())


def words(name: str) -> list[str]:
    bare = _APOSTROPHES.sub("", fold(name)).replace("&", " and ")
    return [_SHORT_FOR.get(word, word) for word in _BETWEEN_WORDS.split(bare) if word]


def plain(name: str) -> str:
    """Equal for Zürich, zurich and ZURICH."""
    return "".join(words(name))


def core(name: str) -> str:
    """Equal for Kanton Zürich and Zurich Canton too."""
    return "".join(sorted(word for word in words(name) if word not in _GENERIC))
