"""Revenue that is only a part of the whole.

For most companies, revenue from contracts with customers is all of their revenue. But interest,
premiums and rent are outside it, so for a bank, an insurer or a landlord it is only the fees.
"""

from collections.abc import Callable, Sequence

from newsd.store.facts import Fact

_MAY_BE_PARTIAL = (
    "RevenueFromContractWithCustomer",
    "RevenueFromContractsWithCustomers",
    "RevenueFromRenderingOfServices",
    "RevenueFromSaleOfGoods",
    "SalesRevenueGoodsNet",
    "SalesRevenueServicesNet",
)
# Income outside it, and the size beside it from which that income is the company's business.
# Any company may earn some interest on its cash, or sublet an office.
_OUTSIDE = {
    "NoninterestIncome": 0.0,
    "InterestAndDividendIncomeOperating": 0.1,
    "InterestAndFeeIncomeLoansAndLeases": 0.1,
    "InterestIncomeOperating": 0.1,
    "InterestIncomeExpenseAfterProvisionForLoanLoss": 0.1,
    "InterestIncomeExpenseNet": 1.0,
    "NetInvestmentIncome": 1.0,
    "GrossInvestmentIncomeOperating": 0.1,
    "PremiumsEarnedNet": 0.05,
    "PremiumsEarnedNetPropertyAndCasualty": 0.05,
    "PremiumsEarnedNetLife": 0.05,
    "OperatingLeaseLeaseIncome": 0.1,
    "OperatingLeaseLeaseIncomeLeasePayments": 0.1,
    "OperatingLeasesIncomeStatementLeaseRevenue": 0.1,
    "LeaseIncome": 0.1,
    "RevenueNotFromContractWithCustomer": 0.05,
    # A utility's or a landlord's own total.
    "RegulatedAndUnregulatedOperatingRevenue": 1.0,
    "RealEstateRevenueNet": 1.0,
    # IFRS
    "InsuranceRevenue": 0.05,
    "InterestRevenueCalculatedUsingEffectiveInterestMethod": 1.0,
    "RevenueFromInterest": 1.0,
    "RentalIncomeFromInvestmentProperty": 0.1,
}


def without_partial_revenue(
    rows: list[Fact], facts_of: Callable[[str], Sequence[Fact]]
) -> list[Fact]:
    if not any(row.concept.startswith(_MAY_BE_PARTIAL) for row in rows):
        return rows
    outside = [fact for concept in _OUTSIDE for fact in facts_of(concept)]
    return [row for row in rows if not _is_partial(row, outside)]


def _is_partial(row: Fact, outside: Sequence[Fact]) -> bool:
    """Any period that covers the row's counts, as the other income may be filed only yearly."""
    return row.concept.startswith(_MAY_BE_PARTIAL) and any(
        other.start <= row.start
        and row.end <= other.end
        and (other.segment, other.unit) == (row.segment, row.unit)
        and _per_day(other) > _OUTSIDE[other.concept] * _per_day(row)
        for other in outside
    )


def _per_day(fact: Fact) -> float:
    return fact.value / ((fact.end - fact.start).days + 1)
