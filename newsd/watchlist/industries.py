"""Which industries a piece of policy news is about, when it names no company."""

from newsd.text.lexicon import whole_words
from newsd.text.normalize import normalize

# Keys are the industries of companies.tsv.
_INDUSTRY_WORDS = {
    "semiconductors": r"(?<!blue[- ])(?<!potato )(?:micro)?chips?|chip-?mak\w+|semiconductors?"
    r"|gpus?|advanced computing|lithography|芯片|晶片|半导体",
    "hardware": r"smartphones?|consumer electronics|laptops|智能手机",
    "software": r"cloud (?:providers?|computing|services)|ai models?|software (?:exports?|makers)",
    "internet": r"social[- ]media|big tech|online platforms?|digital (?:services|ads?|advertising)"
    r"|gig (?:workers?|economy)|互联网平台",
    "ecommerce": r"e-?commerce|de minimis|online (?:marketplaces?|retailers?)|电商",
    "autos": r"autos?|automobiles?|automakers?|carmakers?|cars|vehicles?|evs?|汽车|电动车",
    "aerospace": r"aircraft|jet engines?|defen[cs]e contractors?|arms makers",
    "airlines": r"airlines?|air carriers?|航空公司",
    "banks": r"(?<!central )banks|lenders|bank (?:capital|mergers?|holding)|basel|银行业",
    "payments": r"credit[- ]cards?|swipe fees?|interchange|buy now,? pay later",
    "crypto": r"crypto\w*|stablecoins?|digital assets?|bitcoin|加密货币|稳定币",
    "insurance": r"insurers",
    "pharma": r"pharma\w*|drug ?makers?|drug (?:pric\w+|imports?)|(?:prescription|branded|generic) "
    r"drugs?|medicines|药品|药企",
    "biotech": r"biotech\w*|vaccines?|drug ?makers?|drug pric\w+|gene therap\w+|疫苗",
    "medical-devices": r"medical devices?|医疗器械",
    "health-services": r"medicare advantage|medicaid|health insurers?|pharmacy benefit|pbms?",
    "oil-and-gas": r"(?<!palm )(?<!olive )(?<!cooking )oil|crude|lng|natural gas|drilling|refiners"
    r"|石油|天然气",
    "clean-energy": r"solar|wind (?:power|farms?|energy)|clean[- ]energy|renewables?|光伏",
    "utilities": r"utilities|power plants?",
    "materials": r"steel|alumini?um|copper|rare[- ]earths?|critical minerals|uranium|钢铁|稀土",
    "apparel": r"apparel|footwear|clothing|textiles?|luxury goods",
    "telecom": r"telecoms?|broadband|wireless carriers?|spectrum auctions?",
    "games": r"video ?games?|online gam(?:es|ing)|网络游戏",
    "gambling": r"casinos?|gambling|sports betting|博彩",
    "transport": r"railroads?|port fees?|shipping lines?",
}
_ACTION_WORDS = (
    r"export (?:controls?|curbs?|bans?|restrictions?|licen[cs]\w+|rules?|limits?|administration)"
    r"|tariffs?|duties|sanction\w*|embargo\w*|entity list|blacklist\w*|antitrust|subsid(?:y|ies)"
    r"|tax credits?|windfall tax|price (?:caps?|controls?)|executive order|crackdown|bans?|banned"
    r"|(?:final|new|proposed|draft|tighter|stricter) (?:\w+ )?(?:rules?|regulations?|limits?)"
    r"|出口管制|关税|制裁|禁令|禁止|反垄断|补贴|限制"
)
_AUTHORITY_WORDS = (
    r"u\.?s\.?|white house|washington|congress|senate|president|administration|government"
    r"|regulators?|commerce|treasury|china|beijing|eu|brussels|japan|netherlands|dutch|fed|fda|ftc"
)
_OFFICIAL_VERBS = (
    r"restrict\w*|curb\w*|tighten\w*|block\w*|bars?|limit\w*|caps?|eas(?:es?|ing)|lift\w*"
)


_INDUSTRIES = {industry: whole_words(words) for industry, words in _INDUSTRY_WORDS.items()}
_ACTION, _AUTHORITY, _OFFICIAL_VERB = map(
    whole_words, (_ACTION_WORDS, _AUTHORITY_WORDS, _OFFICIAL_VERBS)
)


def industries_under_policy(title: str, *, is_official: bool = False) -> list[str]:
    """The industries that a policy headline names. An official source's is always policy."""
    text = normalize(title).lower()
    if (
        is_official
        or _ACTION.search(text)
        or (_OFFICIAL_VERB.search(text) and _AUTHORITY.search(text))
    ):
        return [industry for industry, words in _INDUSTRIES.items() if words.search(text)]
    return []
