"""Small PDFs, written by hand. Object 4 is the first page, 5 its content, 6 the next page, and so on."""

PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
_FONT = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"


def text(*lines, size=10, left=72, top=700, font="F"):
    """`font` is F, or B for bold."""
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    return f"BT /{font} {size} Tf {size * 1.2} TL {left} {top} Td {shown} ET "


def rule(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S "


def write_pdf(path, *pages, info="", catalog="", page="", stream="", trailer="", more=()):
    """The keywords add entries to the dictionaries of that name, and `more` adds objects after the pages."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    fonts = f"<</Font<</F{_FONT.format('Helvetica')}/B{_FONT.format('Helvetica-Bold')}>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]/Resources{fonts}>>",
        f"<<{info}>>",
    ]
    for content in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{page}>>")
        objects.append(f"<</Length {len(content)}{stream}>>stream\n{content}\nendstream")
    objects += more
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    path.write_bytes((body + table + end).encode("latin-1"))
    return path


def scan(folder, *lines):
    """The content of a page that is a picture of these lines."""
    import pypdfium2

    with pypdfium2.PdfDocument(write_pdf(folder / "original.pdf", text(*lines, size=16))) as original:
        bitmap = original[0].render(scale=2, grayscale=True)
        shape = f"/W {bitmap.width} /H {bitmap.height} /BPC 8 /CS /G /F /AHx"
        return f"q 612 0 0 792 0 0 cm BI {shape} ID {bytes(bitmap.buffer).hex()}> EI Q"


def one_page_pdf(content):
    """The bytes of a page with this content stream, in the font /F. It has no table of objects."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents 4 0 R>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    )
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
