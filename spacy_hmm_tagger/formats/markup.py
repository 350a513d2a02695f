"""The elements of TEI, HTML and corpus tools, by what they mean for a sentence."""

SENTENCES = frozenset({"s", "sentence", "sent"})
# No sentence runs across the edge of one of these.
BLOCKS = SENTENCES | frozenset(
    """ab article back blockquote body caption cell chapter corpus dd div div1 div2 div3 doc
    document dt file front h1 h2 h3 h4 h5 h6 head header headline item lg li list ol p par para
    paragraph row section sp speaker table td text th title tr turn u ul utterance""".split()
)
# These may stand inside a sentence, even inside a word.
INLINE = (
    frozenset(
        """a abbr add b big c cite code corr date del em emph font foreign g hi i l mark name
    num orig orgname pb persname placename q quote ref reg rs said seg sic small span strong sub
    sup supplied term u unclear w""".split()
    )
    - BLOCKS
)
# These may stand inside a sentence, but between words.
BREAKS = frozenset("br cb fn footnote forename gloss l lb note pb stage surname w".split())
ALTERNATIVES = frozenset({"app", "choice", "subst"})  # each of their children has words of its own
