"""Tokenizer for lines such as `p ˈ o n ɡ o <V;IND;PRS;1;SG> # p ˈ o n e s <V;IND;PRS;2;SG> # <V;SBJV;PRS;2;SG>`."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from transformers import PreTrainedTokenizer

PAD, START, SEPARATOR, END = "[pad]", "[start]", "#", "[end]"


def is_tag(token: str) -> bool:
    return len(token) > 2 and token[0] == "<" and token[-1] == ">"


def tag_tokens(tag: str, separated: bool) -> list[str]:
    return [f"<{feature}>" for feature in tag[1:-1].split(";")] if separated else [tag]


def _bundle(tag: str) -> tuple[str, ...]:
    return tuple(sorted(tag[1:-1].upper().split(";")))


class LShapeTokenizer(PreTrainedTokenizer):
    """Splits at spaces, and refuses a tag or segment that it does not know.

    With `num_spare_ids`, for a model that copies, an unseen segment takes the next spare id instead.
    This tokenizer object remembers which, so decode with the object that encoded.

    How to read is saved with it, since it runs without the package: `segment_pattern` matches one decomposed
    segment, `ignored_characters` are dropped, `spellings` maps other spellings to tokens, and separate features
    are put in `feature_order`.
    """

    model_input_names: ClassVar[list[str]] = ["input_ids", "attention_mask"]

    def __init__(
        self,
        tags: Sequence[str] = (),
        segments: Sequence[str] = (),
        separate_features: bool = False,
        num_spare_ids: int = 0,
        segment_pattern: str | None = None,
        ignored_characters: str = "",
        spellings: Mapping[str, str] | None = None,
        feature_order: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        self.segment_pattern = segment_pattern
        self._ignored = str.maketrans("", "", ignored_characters)
        self._spellings = dict(spellings or {})
        self._ranks = {feature: rank for rank, feature in enumerate(feature_order)}
        self.separate_features = separate_features
        self.num_spare_ids = num_spare_ids
        self._trained = [PAD, START, SEPARATOR, *tags, END, *segments]
        self._tags = {_bundle(tag): tag for tag in tags}
        self.forget_unseen_segments()
        defaults = {"pad_token": PAD, "bos_token": START, "eos_token": END, "special_tokens_pattern": "eos"}
        super().__init__(
            tags=list(tags),
            segments=list(segments),
            separate_features=separate_features,
            num_spare_ids=num_spare_ids,
            segment_pattern=segment_pattern,
            ignored_characters=ignored_characters,
            spellings=self._spellings,
            feature_order=list(feature_order),
            **(defaults | kwargs),
        )

    def forget_unseen_segments(self) -> None:
        self._tokens = list(self._trained)
        self._ids = {token: index for index, token in enumerate(self._tokens)}

    @property
    def vocab_size(self) -> int:
        return len(self._trained) + self.num_spare_ids

    def __len__(self) -> int:
        return self.vocab_size

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        """New segments, which go before the spare ids. Then call `model.resize_token_embeddings(len(tokenizer))`."""
        if special_tokens:
            return super().add_tokens(new_tokens, special_tokens)
        given = new_tokens if isinstance(new_tokens, (list, tuple)) else [new_tokens]
        tokens = dict.fromkeys(token for text in given for token in self._tokenize(str(text)))
        new = [token for token in tokens if token not in self._trained]
        if tags := [token for token in new if is_tag(token)]:
            raise ValueError(f"only segments can be added, and {tags[0]} is a tag")
        self._trained += new
        self.init_kwargs["segments"] = [*self.init_kwargs["segments"], *new]
        self.forget_unseen_segments()
        return len(new)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def _tokenize(self, text: str, **kwargs: Any) -> list[str]:
        tokens = []
        for typed in unicodedata.normalize("NFC", text.translate(self._ignored)).split():
            token = self._spellings.get(typed.upper() if is_tag(typed) else typed, typed)
            parts = tag_tokens(token, self.separate_features) if is_tag(token) else [token]
            tokens += sorted(parts, key=lambda feature: self._ranks.get(feature.upper(), 0))
        return tokens

    def _is_one_segment(self, token: str) -> bool:
        if self.segment_pattern is None:
            return sum(not unicodedata.category(character).startswith("M") for character in token) <= 1
        return len(re.findall(self.segment_pattern, unicodedata.normalize("NFD", token))) <= 1

    def _convert_token_to_id(self, token: str) -> int:
        if token in self._ids:
            return self._ids[token]
        if is_tag(token):
            if _bundle(token) not in self._tags:
                raise ValueError(f"the model never saw the tag {token}")
            return self._ids[self._tags[_bundle(token)]]
        if not self._is_one_segment(token.lstrip("\\")):
            raise ValueError(f"{token!r} is not one segment; put spaces between segments")
        if len(self._tokens) == self.vocab_size:
            code_points = " ".join(f"U+{ord(character):04X}" for character in token)
            limit = f", and copies at most {self.num_spare_ids} such symbols" if self.num_spare_ids else ""
            raise ValueError(f"the model never saw the symbol {token!r} ({code_points}){limit}")
        self._ids[token] = len(self._tokens)
        self._tokens.append(token)
        return self._ids[token]

    def _convert_id_to_token(self, index: int) -> str:
        if not 0 <= index < len(self._tokens):
            raise ValueError(f"this tokenizer has given the id {index} to no symbol")
        return self._tokens[index]

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        if skip_special_tokens and not isinstance(ids, int):
            ids = [*map(int, ids), self.eos_token_id]
            ids = ids[: ids.index(self.eos_token_id)]
        return super().convert_ids_to_tokens(ids, skip_special_tokens)
