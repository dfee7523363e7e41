"""Reddit, Stocktwits and YouTube. Their posts are counted, and never analysed one by one."""

from newsd.sources.social.reddit import REDDIT
from newsd.sources.social.stocktwits import STOCKTWITS
from newsd.sources.social.youtube import YOUTUBE

__all__ = ["REDDIT", "STOCKTWITS", "YOUTUBE"]
