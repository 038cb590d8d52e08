from bidscreen.ui import links, shell, tables

view = shell.open_view("Overview")
tables.show(
    view.market.tenders[view.selected],
    {"tender_id": tables.words("Tender"), "lowest_price": tables.decimal("Lowest price")},
    "tenders",
    on_click=links.go_to_tender,
    download="tenders",
)
