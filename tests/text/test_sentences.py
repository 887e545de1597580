import pytest

from webspace.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Smith of the U.S. Navy paid $3.50 on Jan. 5.", "Why?", "See Fig. 2, e.g. the top."],
        ["It was made by Yahoo! Japan.", "Stop!", 'He said "no."', "It is so. [1]", "Next."],
        ["1. Mix the two.", "Wait"],
        ["他说：“很好。”", "これは安い！", "对吗？"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences
