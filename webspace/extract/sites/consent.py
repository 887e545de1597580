"""Consent platforms put pages of legal text in a dialog, which can outweigh a short article."""

from __future__ import annotations

from turbohtml import Document

_DIALOGS = (
    "#onetrust-consent-sdk, #CybotCookiebotDialog, #didomi-host, #usercentrics-root, #qc-cmp2-container, "
    "#cmplz-cookiebanner-container, #cookie-law-info-bar, #cliSettingsPopup, #BorlabsCookieBox, "
    ".cky-modal, .cky-consent-container, .fc-consent-root, .osano-cm-window"
)


def rewrite(page: Document) -> None:
    for dialog in page.select(f"div:is({_DIALOGS})"):
        dialog.attrs["role"] = "dialog"
        dialog.attrs["hidden"] = ""
