"""The settings of the file source."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from streamsvm.settings import Settings

Format = Literal["csv", "jsonl", "parquet", "avro", "arff", "libsvm", "vw", "recording"]


class FileOptions(Settings):
    """How files are read."""

    files: tuple[str, ...] = Field(
        min_length=1, description="files or folders, read in this order; - is standard input"
    )
    format: Format | None = Field(
        None, description="the files' format (default: from each one's name and content)"
    )
    encoding: str = Field("utf-8", description="the text's encoding, such as cp1252 or utf-16")
    header: bool = Field(
        True, description="a table names its columns; without a header they are 1, 2, ..."
    )
    separator: str | None = Field(
        None, description="the character between a table's cells, or 'tab' (default: found)"
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="the decimal mark of a table's numbers (default: found)"
    )
    follow: bool = Field(False, description="wait for more lines and files, until stopped")
    shuffle: bool = Field(
        False, description="read the records in a random order, for files sorted by their label"
    )

    @model_validator(mode="after")
    def _has_an_end_to_shuffle(self) -> Self:
        if self.shuffle and self.follow:
            raise ValueError("files that are followed have no end, and cannot be shuffled")
        return self

    @field_validator("format", mode="before")
    @classmethod
    def _tsv_is_csv(cls, name: object) -> object:
        return "csv" if name == "tsv" else name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError("unknown encoding; try cp1252, latin-1 or utf-16") from None
        return name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, text: str | None) -> str | None:
        text = "\t" if text in ("tab", r"\t") else text
        if text is not None and not (len(text) == 1 and text.isascii() and text not in '"\r\n\0'):
            raise ValueError("give one ASCII character that is no quote or line end, or 'tab'")
        return text
