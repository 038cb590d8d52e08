"""Public markets with firms' names, without their labels, and the firms known to have colluded.

Italy, Brazil and the USA are from the supplement to García Rodríguez and others (2022),
Automation in Construction 133. Assam is from CivicDataLab, under the ODbL.
"""

import pandas as pd

from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform

FILES = {"Italy": "Italy", "Brazil": "Brazil", "USA": "America"}


def prosecuted(folder, country):
    raw = pd.read_csv(folder / "cartels" / f"DB_Collusion_{FILES[country]}_processed.csv")
    bids = pd.DataFrame(
        {
            "tender_id": raw["Tender"].astype("str").str.zfill(5),
            "bidder": raw["Competitors"].astype("str"),
            "price": raw["Bid_value"],
            "won": raw["Winner"] == 1,
        }
    )
    if country == "USA":
        bids["date"] = pd.to_datetime(raw["Date"].astype("str"), format="%Y")
    else:
        # Italy's bids are in cents.
        bids["reserve_price"] = raw["Pre-Tender Estimate (PTE)"] * (
            100 if country == "Italy" else 1
        )
    if country == "Brazil":
        bids["date"] = pd.to_datetime(raw["Date"].where(raw["Date"].between(1, 2e9)), unit="s")
        bids["region"] = raw["Brazilian State"].astype("str")
    return prepare(conform(bids)), set(bids["bidder"][raw["Collusive_competitor_original"] == 1])


def assam(folder):
    rows = pd.read_csv(folder / "assam_bids.csv", parse_dates=["deadline", "submitted_at"])
    status = rows["status"].str.match("Rejected-Technical|Not Admitted").map({True: "disqualified"})
    rows = rows.rename(columns={"bid_value": "price", "estimate": "reserve_price"})
    return prepare(conform(rows.assign(won=rows["awarded"] == 1, status=status)))
