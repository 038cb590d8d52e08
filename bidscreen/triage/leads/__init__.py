"""Whom to open a case on: all findings as one short list."""

from bidscreen.triage.leads.lead import Fact, Lead, counterpart
from bidscreen.triage.leads.listing import ORDER, finding, seek, table

__all__ = ["ORDER", "Fact", "Lead", "counterpart", "finding", "seek", "table"]
