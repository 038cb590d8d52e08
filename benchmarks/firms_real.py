"""Groups and firms' scores in three prosecuted markets, beside mere activity; and Assam's list.

python -m benchmarks.firms_real
"""

from pathlib import Path

from bidscreen.analyses.firms import GroupSettings, find_groups, score_firms
from bidscreen.analyses.firms.scores import FIRM_SIGNS
from testbed import real_markets

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def main() -> None:
    for country in real_markets.FILES:
        market, known = real_markets.prosecuted(DATA, country)
        print(f"\n{country}: {len(known)} known members among {len(market.firms)} firms")
        for group in find_groups(market).groups[:3]:
            members = f"{len(known.intersection(group.members))} of {len(group.members)}"
            print(f"  {members} are members; {group.grade}: {', '.join(group.signs)}")
        sizes = [
            len(find_groups(market, GroupSettings(seed=n)).groups[0].members) for n in range(10)
        ]
        print(f"  The first group's size under ten seeds: {sizes}")
        firms = score_firms(market).firms.sort_values("bidder")
        for column in ("score", "tenders", "value_won", *FIRM_SIGNS):
            first = firms[firms[column] > 0].nlargest(20, column)["bidder"]
            print(f"  By {column}: {first.isin(known).sum()} of the first {len(first)}")
    result = find_groups(real_markets.assam(DATA))
    print(f"\nAssam: {result.headline}")
    for group in result.significant + result.worth_a_look:
        print(f"  {group.headline}")
    print(f"  Steady losers: {', '.join(firm.name for firm in result.losers)}")


if __name__ == "__main__":
    main()
