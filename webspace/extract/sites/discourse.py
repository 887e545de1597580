"""Discourse forums send a thread as JSON in an attribute, for a script to draw."""

from __future__ import annotations

import json

from turbohtml import Document, escape


def rewrite(page: Document) -> None:
    holder = page.select_one("body #data-preloaded[data-preloaded]")
    # Most also send the thread as HTML, for crawlers.
    if holder is None or page.select_one(".crawler-post, .cooked, [itemprop=text]"):
        return
    try:
        parts = json.loads(holder.attr("data-preloaded") or "")
        topic = next(json.loads(value) for key, value in parts.items() if key.startswith("topic_"))
        posts = [
            f'<article class="topic-post"><p class="names"><b>{escape(post["username"])}</b></p>'
            f'<time datetime="{escape(post.get("created_at") or "")}"></time>'
            f'<div class="post cooked">{post["cooked"]}</div></article>'
            for post in topic["post_stream"]["posts"]
        ]
        thread = f"<main><h1>{escape(topic['title'])}</h1>{''.join(posts)}</main>"
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        return
    holder.insert_adjacent_html("afterend", thread)
