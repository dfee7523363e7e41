"""A capable model's recorded answers on the invented feed, replayed through the real pipeline."""

from newsd.evaluation.feeds.feed import shipped_feed
from newsd.evaluation.feeds.scoring import score_feed
from tests.real_model.replay import INVENTED, Recording, replay


def test_the_recorded_model_tells_each_event_once():
    feed, recording = shipped_feed(), Recording(INVENTED)
    told, _ = replay(feed, {}, recording)
    score = score_feed(feed.items, told)

    # Items are scored side by side, so a few may be shown other alerts than were recorded.
    assert recording.missing < 30, "a prompt has changed: record it again, as replay.py says"
    assert score.caught.count == score.caught.of == 24
    assert score.repeats + score.noise <= 8  # the order of scoring moves it by one or two
