"""The forms of an English noun or verb, so that a word list need give only one."""

_IRREGULAR_VERBS = """
be is are was were been|begin began begun|bind bound|blow blew blown|break broke broken
|bring brought|build built|burn burnt|buy bought|catch caught|come came|dive dove|do does did done
|draw drew drawn|drive drove driven|fall fell fallen|fight fought|find found|flee fled
|fly flew flown|forbid forbade forbidden|freeze froze frozen|get got|give gave given
|go goes went gone|hang hung|hide hid hidden|hold held|keep kept|lay laid|lead led|leap leapt
|leave left|lie lying|lose lost|make made|meet met|mislead misled|overshoot overshot|pay paid
|redo redoes redid|repay repaid|ride rode|rise rose risen|run ran|say said|see saw|seek sought
|sell sold|send sent|shoot shot|show shown|shrink shrank shrunk|sink sank sunk|slide slid
|spin spun|stand stood|steal stole stolen|stick stuck|strike struck|sweep swept|swing swung
|take took taken|tear tore torn|tell told|think thought|throw threw thrown|undershoot undershot
|win won|withdraw withdrew withdrawn|withhold withheld|write wrote written"""
_OTHER_FORMS = {verb: forms for verb, *forms in map(str.split, _IRREGULAR_VERBS.split("|"))}


def plural(word: str) -> str:
    """The form that ends in s, which for a verb is the third person."""
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def conjugations(verb: str) -> set[str]:
    """Every form of the verb, "left" and "rose" included."""
    return regular_forms(verb).union(_OTHER_FORMS.get(verb, ()))


def regular_forms(verb: str) -> set[str]:
    """The forms made with endings. Where a last letter may double, both spellings are given."""
    stem = verb.removesuffix("e")
    past = verb[:-1] + "ied" if verb.endswith("y") and plural(verb).endswith("ies") else stem + "ed"
    forms = {verb, plural(verb), f"{verb}es" if verb.endswith("o") else verb}
    if verb[-1] not in "aeiouwxy" and verb[-2:-1] in "aeiou" and verb[-3:-2] not in "aeio":
        forms |= {verb + verb[-1] + "ed", verb + verb[-1] + "ing"}
        if sum(letter in "aeiou" for letter in verb) == 1:
            return forms  # "scraped" and "bared" are other verbs
    return forms | {past, stem + "ing", verb + "ing"}
