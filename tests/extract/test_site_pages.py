"""Pages with the markup of real sites, which the model decides. The pages are model-written."""

import json
import os
import subprocess
import sys

import pytest

from webspace.extract.convert import convert

HEAD = "".join(f'<link rel="stylesheet" href="/{n}.css"><script src="/{n}.js"></script>' for n in range(8))


def links(labels, path="c"):
    return "".join(f'<li><a href="/{path}/{n}.html">{label}</a></li>' for n, label in enumerate(labels))


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


ZH_MENU = ["首页", "时政", "国际", "财经", "科技", "教育", "体育", "文化", "健康", "汽车", "房产", "旅游"]
ZH_HOT = [f"第{n}届城市马拉松周末开跑，沿线多条道路将临时管制" for n in "一二三四五六七八"]
ZH_STORY = [
    "本报讯（记者 林晓）经过两年施工，连接南北两岸的青石河大桥于十八日上午正式通车，两岸居民过河的时间由四十分钟缩短到八分钟。",
    "大桥全长一千二百米，双向六车道，两侧设有人行道和非机动车道。建设单位介绍，为了不影响河道行洪，主桥只在水中设置了两座桥墩。",
    "“以前进城要等渡船，遇上大雾就只能干着急。”家住北岸的周师傅说。",
    "通车后，三条公交线路将延伸至北岸，首班车提前到早上六点。原有渡口保留到年底，之后改建为滨河公园。",
    "据了解，二期引桥工程将于明年三月开工。",
]
ZH_NEWS = f"""<html><head><title>青石河大桥正式通车_本地新闻_江城网</title>{HEAD}</head><body>
<div class="top"><div class="w1200"><a href="/login">登录</a> <a href="/reg">注册</a> <a href="/app">客户端</a></div></div>
<div class="dh"><ul>{links(ZH_MENU * 3)}</ul></div>
<div class="w1200 clearfix"><div class="weizhi">当前位置：<a href="/">首页</a> &gt; <a href="/bd">本地新闻</a> &gt; 正文</div>
<div class="fl w840"><h1 class="bt">青石河大桥正式通车</h1>
<div class="ly"><span>2024年05月18日 10:32</span> <span>来源：江城日报</span> <span>作者：林晓</span></div>
<div class="TRS_Editor" id="zoom">{paragraphs(ZH_STORY[:3])}<p><strong>公交同步调整</strong></p>{paragraphs(ZH_STORY[3:])}</div>
<div class="fx">分享到：<a href="#">微信</a> <a href="#">微博</a></div>
<div class="xgyd"><h3>相关阅读</h3><ul>{links(ZH_HOT, "x")}</ul></div></div>
<div class="fr w320"><div class="box"><h3>热点排行</h3><ul>{links(ZH_HOT[::-1], "r")}</ul></div></div></div>
<div class="db"><p><a href="/a">关于我们</a> | <a href="/b">联系方式</a> | <a href="/c">广告服务</a></p>
<p>江城网版权所有，未经书面授权禁止使用 Copyright © 2024 江ICP备00000000号</p></div></body></html>"""

ZH_POSTS = [
    "家里的路由器每到晚上就断线，白天一切正常。已经换过网线，也恢复过出厂设置，问题还是没有解决，请问还能从哪里查起？",
    "先看看是不是信道太拥挤，晚上邻居都在用，换到五吉赫兹频段试试。",
    "我遇到过，是电源适配器老化了。",
    "谢谢各位，换了电源以后两天都没有再断线。",
]
ZH_THREAD = f"""<html><head><title>路由器晚上总是断线 - 网络设备 - 数码之家论坛</title>{HEAD}</head><body>
<div id="toptb"><a href="/l">登录</a> <a href="/r">注册</a></div><div id="nv"><ul>{
    links(ZH_MENU * 2)
}</ul></div>
<div id="wp" class="wp"><div id="postlist" class="pl bm"><h1 class="ts">路由器晚上总是断线</h1>{
    "".join(
        f'<div id="post_{n}"><table class="plhin"><tr><td class="pls"><div class="authi"><a href="/u/{n}">用户{n}</a></div>'
        f'<dl class="pil"><dt>积分</dt><dd>{n}20</dd></dl></td><td class="plc"><div class="pi"><em>发表于 2024-3-{n + 1}</em>'
        f'</div><div class="pct"><table><tr><td class="t_f" id="postmessage_{n}">{text}</td></tr></table></div>'
        '<div class="po"><a href="/re">回复</a> <a href="/jb">举报</a></div></td></tr></table></div>'
        for n, text in enumerate(ZH_POSTS)
    )
}</div></div><div id="ft"><p><a href="/m">手机版</a> | <a href="/h">小黑屋</a></p><p>© 2024 版权所有</p></div></body></html>"""

JA_MENU = ["ホーム", "暮らし", "レシピ", "旅行", "お金", "健康", "プロフィール", "お問い合わせ"]
JA_POPULAR = [f"【{n}月】一人暮らしの食費を見直して分かった五つのこと" for n in range(1, 9)]
JA_STORY = [
    "こんにちは。今日は、冬のあいだに仕込む手作り味噌の話です。",
    "難しそうに見えますが、材料は三つだけ。半日あれば仕込めて、あとは秋まで待つだけです。",
    "大豆は前の晩から、三倍の水に浸しておきます。指で軽くつぶせるくらいまで、弱火で三時間ほど煮てください。",
    "ここが一番大事です。",
    "熱いうちにつぶし、人肌まで冷めたら麹と塩を混ぜます。空気が入らないように容器へ詰めて、涼しい場所に置きましょう。",
]
JA_BLOG = f"""<html lang="ja"><head><title>はじめての味噌づくり｜台所ノート</title>{HEAD}</head><body>
<header class="l-header"><p class="logo"><a href="/">台所ノート</a></p><nav><ul>{links(JA_MENU)}</ul></nav></header>
<div class="l-wrapper"><main class="l-main"><article class="post"><img class="avatar" src="/me.png" alt="">
<p class="date"><time datetime="2024-02-03">2024.02.03</time></p><h1 class="entry-title">はじめての味噌づくり</h1>
<div class="entry-content">{paragraphs(JA_STORY[:2])}<h2>材料</h2>
<table><tr><th>大豆</th><td>1kg</td></tr><tr><th>米麹</th><td>1kg</td></tr><tr><th>塩</th><td>450g</td></tr></table>
<h2>作り方</h2>{paragraphs(JA_STORY[2:])}<ul><li>重石は二割</li><li>夏に天地返し</li></ul></div>
<div class="sns-share"><a href="/t">ツイート</a><a href="/h">はてブ</a></div></article>
<section class="related"><h2>関連記事</h2><ul>{links(JA_POPULAR, "k")}</ul></section></main>
<div class="l-sidebar"><div class="widget"><h3>プロフィール</h3><p>東京で働く会社員です。週末の台所仕事と、節約の工夫を記録しています。</p></div>
<div class="widget"><h3>人気記事</h3><ul>{links(JA_POPULAR * 4, "p")}</ul></div></div></div>
<footer class="l-footer"><p>© 2024 台所ノート 無断転載を禁じます</p></footer></body></html>"""

JA_NOTICE_LINES = [
    "工事のため、次のとおり断水します。",
    "六月三日の九時から正午まで",
    "川沿いの三地区",
    "飲み水は各自でご用意ください。",
]
JA_NOTICE = f"""<html lang="ja"><head><title>断水のお知らせ／青葉市</title>{HEAD}</head><body><div id="tmp_wrapper">
<div id="tmp_header"><ul>{links(["本文へ", "文字サイズ", "サイトマップ"])}</ul></div>
<div id="tmp_gnavi"><ul>{links(JA_MENU * 5)}</ul></div>
<div id="tmp_pankuzu"><p><a href="/">ホーム</a> &gt; <a href="/w">水道</a> &gt; 断水のお知らせ</p></div>
<div id="tmp_contents"><h1>断水のお知らせ</h1><p>{JA_NOTICE_LINES[0]}</p><h2>日時</h2><p>{JA_NOTICE_LINES[1]}</p>
<h2>対象</h2><p>{JA_NOTICE_LINES[2]}</p><p>{JA_NOTICE_LINES[3]}</p></div>
<div id="tmp_footer"><p>このサイトは、地域の暮らしに役立つ情報を集めてお届けしています。掲載の内容は予告なく変わることがありますので、
最新の情報は各窓口でお確かめください。</p><p>Copyright © Aoba City. All Rights Reserved.</p></div></div></body></html>"""

EN_MENU = ["Home", "Guides", "Reference", "Pricing", "Blog", "Sign in"]
EN_STEPS = [
    "The scheduler reads its settings once, when it starts, so restart it after any change to the file.",
    "Each job needs a name and an interval. Jobs that overlap are queued, and never run at the same time.",
    "If a job fails three times in a row it is paused, and the owner is told by mail.",
]


def english(content):
    return f"""<html lang="en"><head><title>Scheduling jobs | Tick</title>{HEAD}</head><body>
<header class="site-header"><nav><ul>{links(EN_MENU * 10)}</ul></nav></header>{content}
<footer class="site-footer"><ul>{links(EN_MENU)}</ul><p>© Tick. All rights reserved.</p></footer></body></html>"""


EN_GUIDE = english(
    f'<main><div class="meta"><img src="/ann.png" alt="Ann"><span>3 min read</span></div><h1>Scheduling jobs</h1>'
    f'<div class="prose"><p>{EN_STEPS[0]}</p><h2>Install</h2><pre>tick init</pre><p>{EN_STEPS[1]}</p>'
    "<h2>Options</h2><table><tr><th>Key<th>Default<tr><td>every<td>15m</table>"
    f"<h2>Further reading</h2><ul>{links(['Cron syntax', 'Time zones', 'Retries'])}</ul>"
    f'<h2>Failures</h2><p>{EN_STEPS[2]}</p></div><div class="share"><a href="/s">Share this page</a></div></main>'
)
PAGES = {
    "Chinese news": (
        ZH_NEWS,
        ["# 青石河大桥正式通车", *ZH_STORY[:3], "公交同步调整", *ZH_STORY[3:]],
        ["马拉松", "登录", "版权", "分享到"],
    ),
    "Chinese thread": (ZH_THREAD, ["# 路由器晚上总是断线", *ZH_POSTS], ["登录", "版权", "举报"]),
    "Japanese blog": (
        JA_BLOG,
        [
            "# はじめての味噌づくり",
            *JA_STORY[:2],
            "## 材料",
            "| 塩 | 450g |",
            "## 作り方",
            *JA_STORY[2:],
            "- 夏に天地返し",
        ],
        ["食費", "会社員", "無断転載", "ツイート", "me.png"],
    ),
    "Japanese notice": (
        JA_NOTICE,
        ["# 断水のお知らせ", *JA_NOTICE_LINES],
        ["役立つ", "サイトマップ", "Copyright"],
    ),
    "English guide": (
        EN_GUIDE,
        [
            "# Scheduling jobs",
            "## Install",
            "tick init",
            "| every | 15m |",
            "## Further reading",
            "[Retries]",
            EN_STEPS[2],
        ],
        ["Sign in", "reserved", "Share this", "ann.png", "min read"],
    ),
}


@pytest.mark.parametrize(("html", "wanted", "unwanted"), PAGES.values(), ids=PAGES)
def test_content_is_whole_and_in_order(html, wanted, unwanted):
    markdown = convert(html, "https://example.org/page").markdown
    assert markdown.startswith(wanted[0])
    assert [text for text in wanted if text not in markdown] == []
    assert sorted(wanted, key=markdown.index) == wanted
    assert [text for text in unwanted if text in markdown] == []


def test_metadata_of_chinese_and_japanese_pages():
    news, blog = convert(ZH_NEWS), convert(JA_BLOG)
    assert (news.title, news.author, news.published) == ("青石河大桥正式通车", "林晓", "2024-05-18")
    assert (news.language, news.site_name) == ("zh", "江城网")
    assert (blog.title, blog.published, blog.language) == ("はじめての味噌づくり", "2024-02-03", "ja")
    assert blog.site_name == "台所ノート"


def test_engines():
    full, readable = (convert(EN_GUIDE, engine=engine).markdown for engine in ("full", "readability"))
    assert full.count("[Sign in]") == 11
    assert all(step in full and step in readable for step in EN_STEPS)
    assert "Sign in" not in readable


def test_a_page_that_is_only_a_menu_keeps_its_links():
    chapters = [f"Chapter {n}" for n in range(60)]
    markdown = convert(f"{HEAD}<h1>Contents</h1><nav><ul>{links(chapters)}</ul></nav>").markdown
    assert markdown.count("- [Chapter ") == 60


@pytest.mark.parametrize("head", ["", HEAD], ids=["plain", "styled"])
def test_a_short_story_loses_its_recommended_links_and_an_index_keeps_them(head):
    def markdown(dateline, label):
        return convert(
            f"{head}<div><h1>青石河大桥正式通车</h1><div>{dateline}</div><div>{paragraphs(ZH_STORY[3:])}</div>"
            f"<div><h3>{label}</h3><ul>{links(ZH_HOT * 4)}</ul></div><ul>{links(ZH_HOT * 4, 'r')}</ul></div>"
        ).markdown

    assert markdown("2024年05月18日 10:32", "相关阅读").endswith(f"{ZH_STORY[3]}\n\n{ZH_STORY[4]}\n")
    if not head:
        assert markdown("专题", "相关阅读").count("马拉松") == 64
        assert markdown("2024年05月18日 10:32", "目录").count("马拉松") == 64


def test_an_unusual_loss_is_reported():
    remarks = "".join(f'<div class="comment"><p>{n}: {EN_STEPS[n % 3]}</p></div>' for n in range(80))
    html = english(f'<article>{paragraphs(EN_STEPS)}</article><div id="comments">{remarks}</div>')
    assert convert(html, engine="readability").left_out > 0.9
    assert convert(html, engine="full").left_out is None
    assert convert(EN_GUIDE).left_out is None


def test_the_same_bytes_give_the_same_markdown_in_any_process():
    pages = [html for html, _, _ in PAGES.values()]
    script = (
        "import json, sys, webspace;"
        "print(json.dumps([webspace.convert(page).markdown for page in json.load(sys.stdin)]))"
    )
    other = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(pages[::-1]),
        env={**os.environ, "PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(other.stdout)[::-1] == [convert(page).markdown for page in pages]
