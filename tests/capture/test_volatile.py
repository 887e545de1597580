import pytest

from webspace.capture.volatile import same_text


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("![a](https://e.com/a.png?v={})", "1", "2"),
        ("![a](https://e.com/a.png{})", "", "?1700000000"),
        ("[a](https://e.com/a?id=4&t={})", "1700000000", "1700000555"),
        ("[a](https://e.com/a?X-Amz-Signature={0}&X-Amz-Date={0})", "ab", "cd"),
        ("[a](https://e.com/a;jsessionid={}?p=1)", "AB12", "CD34"),
        ("[a](https://e.com/a_(b)?sid={})", "0a1b2c3d4e5f", "9f8e7d6c5b4a"),
        ("<https://e.com/a?_wpnonce={}>", "a", "b"),
        ("Posted {} by Ann.", "5 minutes ago", "2 days ago"),
        ("12 points | ann {} | hide", "an hour ago", "yesterday"),
        ("更新于{}", "5分钟前", "3天前"),
        ("{}", "たった今", "2時間前"),
        ("5 April 2022 · {} views", "1,204", "1,211"),
        ("浏览次数：{}", "98", "1.2万"),
        ("**[ann](https://e.com/ann)** · [{}](https://e.com/1)", "5 hours ago", "6 hours ago"),
        (
            "{}",
            "- [a](https://e.com/a)\n- [b](https://e.com/b)",
            "- [b](https://e.com/b)\n- [a](https://e.com/a)",
        ),
        ("Aktualisiert {}", "vor einer Stunde", "vor 2 Tagen"),
    ],
)
def test_rotating_parts_are_no_change(template, old, new):
    assert same_text(template.format(old), template.format(new))


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("[a](https://e.com/watch?v={})", "dQw4w9WgXcQ", "aQw4w9WgXcZ"),
        ("[a](https://e.com/topic?t={})", "41", "42"),
        ("[a](https://e.com/story?sid={})", "1234567", "1234568"),
        ("![a](https://e.com/chart.png?year={})", "2023", "2024"),
        ("[a](https://e.com/{}?cb=1)", "a", "b"),
        ("[{}](https://e.com/?cb=1)", "a", "b"),
        ("It takes {} minutes", "5", "6"),
        ("The dam failed {} years ago.", "3", "4"),
        ("{} years ago", "5,000", "5,200"),
        ("大坝在{}年前倒塌。", "3", "4"),
        ("{} points, 5 minutes ago", "12", "13"),
        ("Tokens issued more than {} minutes ago are rejected", "5", "60"),
        ("Records updated {} minutes ago are stale", "5", "60"),
        ("The last run ({} minutes ago) failed", "5", "6"),
        ("请在起飞{}分钟前到达登机口", "30", "45"),
        ("起飞{}分钟前", "30", "45"),
        ("The video had {} views", "1,204", "9,204"),
        ("| Video A | {} views |", "1,204", "9,204"),
        ("```\n{} minutes ago\n```", "5", "6"),
        (
            "{}",
            "1. [a](https://e.com/a)\n2. [b](https://e.com/b)",
            "1. [b](https://e.com/b)\n2. [a](https://e.com/a)",
        ),
        ("- {} shares", "5,000", "500"),
        ("a{}", "", "\nb"),
    ],
)
def test_figures_words_and_targets_are_changes(template, old, new):
    assert not same_text(template.format(old), template.format(new))
