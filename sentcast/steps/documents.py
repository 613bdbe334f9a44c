"""From a corpus to tokenized documents."""

import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentcast.corpus.corpus import Corpus
from sentcast.steps.step import Job, step
from sentcast.store.outputs import Output
from sentcast.store.registry import slug
from sentcast.text.documents import Hashed, documents_of
from sentcast.text.tokenizer import Tokens


@step("ingest", version=1)
def ingest(job: Job, corpus: Corpus) -> None:
    for section, texts in corpus.sections.items():
        job.write(f"{slug(section)}.parquet", _parquet(pa.table({"text": pa.array(texts, pa.large_string())})))
    job.facts["sections"] = list(corpus.sections)


@step("tokenize", version=1)
def tokenize(job: Job, texts: Output, section: str) -> None:
    table = pq.read_table(io.BytesIO(texts.read(f"{slug(section)}.parquet")))
    documents = documents_of(table["text"].to_pylist())
    columns = {
        "words": [document.tokens.words for document in documents],
        "separators": [document.tokens.separators for document in documents],
    }
    job.write("tokens.parquet", _parquet(pa.table(columns)))
    job.write_arrays("hashes", vars(Hashed.of(documents)))


def read_tokens(tokens: Output, chosen: np.ndarray | None = None) -> Iterator[Tokens]:
    """A section's documents, or those that a mask chooses."""
    table = pq.read_table(io.BytesIO(tokens.read("tokens.parquet")))
    for batch in (table if chosen is None else table.filter(chosen)).to_batches(64):
        yield from map(Tokens, batch["words"].to_pylist(), batch["separators"].to_pylist())


def read_hashes(tokens: Output) -> Hashed:
    return Hashed(**tokens.arrays("hashes"))


def _parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd")
    return buffer.getvalue()
