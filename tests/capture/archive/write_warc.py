"""Write the copies that are given as JSON on stdin to a WARC file. It runs in pywb's environment."""

import io
import json
import sys

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

with open(sys.argv[1], "wb") as file:
    writer = WARCWriter(file)
    for url, date, status, headers, body in json.load(sys.stdin):
        record = writer.create_warc_record(
            url,
            "response",
            payload=io.BytesIO(body.encode()),
            http_headers=StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": f"{date}T12:00:00Z"},
        )
        writer.write_record(record)
