"""Rules for one site or framework each. A rule knows its pages by their markup, never by their address."""

from webspace.extract.sites import arxiv, cloudflare, consent, discourse, react, wechat

#: Each rewrites the DOM into ordinary HTML, before anything else reads it.
RULES = (react.rewrite, discourse.rewrite, cloudflare.rewrite, wechat.rewrite, arxiv.rewrite, consent.rewrite)
