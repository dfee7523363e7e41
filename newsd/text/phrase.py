"""A phrase in English and in Chinese."""

from typing import NamedTuple

from newsd.config.destinations import Language


class Phrase(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language, **values: object) -> str:
        en, zh = self.filled(**values) if values else self
        return {"en": en, "zh": zh, "both": f"{en} / {zh}"}[language]

    def filled(self, **values: object) -> "Phrase":
        return Phrase(self.en.format(**values), self.zh.format(**values))
