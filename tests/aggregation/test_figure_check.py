import pytest

from newsd.aggregation.figures import unsupported_figures


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("5%", "It happened in May"),
        ("5", "It may happen"),
        ("12%", "Shares rose $12"),
        ("$12", "Shares rose 12%"),
        ("12", "Shares rose 12%"),
        ("$12", "12 plants close"),
        ("3%", "Q3 and the third year"),
        ("€5 billion", "a $5 billion fine"),
        ("5", "a $5 billion fine"),
        ("25%", "a cut of 25 basis points"),
        ("五千万美元", "a $5 million fine"),
        ("12GW", "10GW of chips"),
    ],
)
def test_a_figure_needs_its_value_and_its_unit(claim, evidence):
    assert unsupported_figures(claim, evidence) == [claim]


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("$2 trillion", "worth $2 trln"),
        ("5千万美元", "a $50 million fine"),
        ("5月3日", "on May 3"),
        ("2025年第3季度", "the third quarter of FY2025"),
        ("0.25%", "a cut of 25 basis points"),
        ("25个基点", "a quarter-point cut"),
        ("fell 5%", "Sales -5%"),
        ("$4.2B to $4.4B", "sees $4.2-$4.4 billion"),
        ("12 plants", "a dozen plants"),
        ("10 GW, 2.5 times", "10GW, 2.5x"),
        ("one of the H100 buyers", "Buyers queue"),
    ],
)
def test_a_figure_may_be_restated(claim, evidence):
    assert unsupported_figures(claim, evidence) == []
