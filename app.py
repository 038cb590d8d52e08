"""The dashboard's entry. The other pages are in pages/."""

from bidscreen.ui import shell, start

start.show(shell.open_page("Find rigged tenders"))
